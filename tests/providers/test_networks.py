import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from rawmsa_hooks import Alignment, Host, InputError, ProviderError
from rawmsa_plugin import predict
from rawmsa_plugin.inference import pipeline


@pytest.fixture
def passes(monkeypatch):
    """The models that have run, in order."""
    names, run = [], pipeline.run_joint
    monkeypatch.setattr(pipeline, "run_joint", lambda name, *rest: names.append(name) or run(name, *rest))
    return names


def test_outputs_agree_with_each_other(prediction):
    ss, rsa, contacts = prediction.ss, prediction.rsa, prediction.contacts
    for array in (ss.ss3, ss.ss8, rsa.rsa4, rsa.rsa2, contacts.dist, contacts.omega, contacts.theta, contacts.phi):
        np.testing.assert_allclose(array.sum(-1), 1, atol=1e-5)
    np.testing.assert_allclose(ss.ss3[:, 0], ss.ss8[:, :3].sum(1), atol=1e-6)
    np.testing.assert_allclose(contacts.contact, contacts.dist[..., 1:13].sum(-1), atol=1e-6)
    np.testing.assert_array_equal(contacts.dist, contacts.dist.transpose(1, 0, 2))
    assert (contacts.contact.diagonal() == 0).all()
    assert all(
        (array.diagonal()[0] == 1).all() for array in (contacts.dist, contacts.omega, contacts.theta, contacts.phi)
    )
    helix = ss.ss3[:, 0] > 0.98
    assert np.median(ss.backbone_phi[helix]) == pytest.approx(-63, abs=5)
    assert np.median(ss.backbone_psi[helix]) == pytest.approx(-42, abs=5)


def test_all_features_cost_one_pass(short, passes):
    Host().predict(short, dict.fromkeys(["ss", "rsa", "contacts", "disorder", "topology"], "joint"))
    assert passes == ["joint"]


def test_threads_get_their_own_results(short):
    alignments = [replace(short, letters=short.letters[:, :length]) for length in range(20, 26)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(predict, alignments))
    for alignment, found in zip(alignments, together, strict=True):
        np.testing.assert_allclose(found.contacts.contact, predict(replace(alignment)).contacts.contact, atol=1e-4)


def test_the_order_of_calls_changes_nothing(short):
    host, other = Host(), replace(short)
    first = host.predict(short, {"ss": "joint-quick", "contacts": "joint", "rsa": "joint"})
    second = host.predict(other, {"rsa": "joint", "contacts": "joint", "ss": "joint-quick"})
    np.testing.assert_array_equal(first.ss.ss3, second.ss.ss3)
    np.testing.assert_array_equal(first.rsa.rsa, second.rsa.rsa)


def test_results_are_not_kept_after_their_alignment(short):
    array = weakref.ref(predict(replace(short)).contacts.dist)
    gc.collect()
    assert array() is None


def test_row_order_and_copies_change_nothing(short):
    muddled = replace(short, letters=np.vstack([short.letters[:1], short.letters[::-1], short.letters]))
    np.testing.assert_allclose(predict(muddled).contacts.contact, predict(short).contacts.contact, atol=0.05)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["joint"]),
        ({"only": "ss,rsa"}, ["joint-quick"]),
        ({"only": ["ss"], "model": "joint"}, ["joint"]),
        ({"model": "joint-quick"}, ["joint-quick"]),
        ({"only": "disorder,topology"}, []),
        ({"model": {"ss": "joint-quick"}}, ["joint-quick", "joint"]),
    ],
)
def test_which_model_runs(short, passes, options, expected):
    predict(short, **options)
    assert passes == expected


def test_models_and_alignments_are_averaged(short):
    shallow = replace(short, letters=short.letters[:3])
    members = [predict(each, model=model) for each in (short, shallow) for model in ("joint", "joint-quick")]
    mean = predict([short, shallow], model=["joint", "joint-quick"])
    np.testing.assert_allclose(mean.ss.ss3, np.mean([each.ss.ss3 for each in members], 0), atol=1e-6)
    np.testing.assert_allclose(mean.contacts.dist, (members[0].contacts.dist + members[2].contacts.dist) / 2, atol=1e-6)
    assert len(mean.provenance) == 4


def test_file_names_are_never_taken_for_rows():
    with pytest.raises(FileNotFoundError):
        predict(["x.sto", "y.sto"])


def test_different_queries_are_not_averaged():
    with pytest.raises(InputError, match="position 3: V against I"):
        predict([Alignment.from_rows(["MKVLH"]), Alignment.from_rows(["MKILH"])])


@pytest.mark.parametrize("model", ["joint", "joint-quick", "paper"])
@pytest.mark.parametrize("rows", [["M"], ["XXXXXX"], ["MKVLHUO", "-------"], ["Q" * 30] * 3])
def test_odd_alignments_give_finite_values(rows, model):
    for feature in predict(Alignment.from_rows(rows), model=model).features().values():
        assert all(np.isfinite(array).all() for array in feature.arrays().values())


def test_one_sequence_says_so_and_yields_few_restraints(alignment, restraints, caplog):
    alone = predict(alignment.sequence)
    assert "one sequence alone" in caplog.text
    assert np.triu(alone.contacts.contact, 24).max() < 0.9
    np.testing.assert_allclose(alone.contacts.dist.sum(-1), 1, atol=1e-5)
    assert alone.provenance[0].effective_depth == 1
    assert len(Host().restraints(alone).distances) < len(restraints.distances) / 2


def test_each_domain_is_predicted_as_if_alone(alignment):
    first, second = alignment.letters[:, 20:60], alignment.letters[:, 70:115]
    gaps = [np.full((len(first) - 1, width), ord("-"), np.uint8) for width in (45, 40)]
    both = predict(Alignment(letters=np.block([[first[:1], second[:1]], [first[1:], gaps[0]], [gaps[1], second[1:]]])))
    alone = predict(Alignment(letters=second))
    np.testing.assert_array_equal(both.ss.ss3[40:], alone.ss.ss3)
    np.testing.assert_array_equal(both.contacts.dist[40:, 40:], alone.contacts.dist)


def test_a_job_that_cannot_fit_is_refused_and_ss_still_works(alignment):
    titin = Alignment(letters=np.tile(alignment.letters[:5], 240))
    with pytest.raises(InputError, match=r"35,280 residues.*GB.*--only ss,rsa"):
        predict(titin)
    assert len(predict(titin, only="ss,rsa").ss.states) == 35_280


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "cuda:99"}, "absent"),
        ({"device": "gpu"}, "not a device"),
        ({"only": "sss"}, "not a feature"),
        ({"model": "jiont"}, "not installed"),
        ({"model": "joint-quick", "only": "contacts"}, "does not offer"),
        ({"max_rows": 0}, "1 or more"),
    ],
)
def test_bad_options(short, options, cause):
    with pytest.raises((InputError, ProviderError), match=cause):
        predict(short, **options)
