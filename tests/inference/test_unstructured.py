import numpy as np
import pytest
import torch

from rawmsa_hooks import Alignment, Disorder, Topology
from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.scales import CONTACT_BINS, PAIR_BINS
from rawmsa_plugin import predict
from rawmsa_plugin.inference.cautions import about_unstructured
from rawmsa_plugin.inference.unstructured import blend_with_coil, ordered_core, unstructured_share

TAG, SIGNAL = "MGSSHHHHHHSSGLVPRGSH", "MKKTAIAIAVALAGFATVAQA"
TAIL = "SPEEKPSTGSEAPKDSSQPGEASPSKETSG"
GLYCOPHORIN = "LSTTEVAMHTSTSSSVTKSYISSQTNDTHKRDTYAATPRAHEVSEISVRTVYPPEEETGERVQLAHHFSE"
GLYCOPHORIN += "PEITLIIFGVMAGVIGTILLISYGIRRLIKKSPSDVKPLPSPDTDVPLSSVEIENPETSDQ"


@pytest.mark.parametrize(
    ("pattern", "core"),
    [
        ("." * 20, (0, 20)),
        ("~" * 5 + "." * 20 + "~" * 6, (5, 25)),
        ("~~" + "." * 20 + "~", (0, 23)),
        ("." * 15 + "~" * 8 + "." * 15, (0, 38)),
        ("." + "~" * 8 + "." * 15, (9, 24)),
        ("." * 10 + "~" * 50 + "." * 40, (0, 100)),
        ("~" * 30 + "." * 5, (0, 35)),
        ("~", (0, 1)),
    ],
)
def test_the_ordered_core(pattern, core):
    assert ordered_core(np.array([float(each == "~") for each in pattern])) == slice(*core)


def test_only_strong_evidence_outside_the_membrane_counts():
    topology = Topology(topology=np.eye(5)[[3] * 20 + [1] * 20 + [4] * 20])
    share = unstructured_share(Disorder(disorder=np.array([0.6] * 10 + [0.95] * 50)), topology)
    assert share.tolist() == [0] * 10 + [1] * 10 + [0] * 20 + [1] * 20


def test_unstructured_residues_pair_as_a_random_coil_does():
    pairs = {name: torch.eye(bins)[5].repeat(40, 40, 1) for name, bins in PAIR_BINS.items()}
    share = (np.arange(40) < 10).astype(float)
    blend_with_coil(pairs | {"ss8": torch.zeros(40, 8), "rsa": torch.zeros(40, 18)}, share, share)
    for values in pairs.values():
        torch.testing.assert_close(values.sum(-1), torch.ones(40, 40))
        assert torch.equal(values, values.transpose(0, 1))
        assert (values[10:, 10:, 5] == 1).all()
    contact = pairs["dist"][0, :, CONTACT_BINS].sum(-1)
    assert contact[0] == 0
    assert contact[1] > 0.99
    assert contact[6:].max() < 0.05


def test_the_caution_names_long_stretches_only():
    share = np.array([1] * 12 + [0] * 20 + [1] * 4 + [0] * 5 + [1] * 10)
    (caution,) = about_unstructured(share)
    assert caution.startswith("residues 1-12, 42-51 look like")
    assert "and 14 more" in next(about_unstructured(np.tile(share[:32], 24)))
    assert not list(about_unstructured(share[12:41]))


@pytest.mark.parametrize("model", ["joint", "joint-quick"])
@pytest.mark.parametrize(("before", "after"), [(TAG, TAIL), (SIGNAL, "")])
def test_unstructured_ends_are_exposed_coil_and_spare_the_domain(alignment, model, before, after):
    domain = alignment.letters[:, 8:-6]
    letters = np.pad(domain, ((0, 0), (len(before), len(after))), constant_values=GAP)
    letters[0] = list(before.encode() + domain[0].tobytes() + after.encode())
    whole, alone = (predict(Alignment(letters=each), model=model) for each in (letters, domain))
    own = slice(len(before), len(before) + domain.shape[1])
    added = np.delete(np.arange(letters.shape[1]), own)
    assert np.abs(whole.rsa.rsa[own] - alone.rsa.rsa).mean() < 0.01
    assert np.mean(whole.ss.ss3[added].argmax(1) == 2) > 0.9
    assert whole.rsa.rsa[added].min() > 0.25
    assert whole.cautions[0].startswith("residues 1-")
    assert not alone.cautions
    if whole.contacts:
        far = np.abs(added[:, None] - np.arange(letters.shape[1])) >= 6
        assert whole.contacts.contact[added][far].max() < 0.5
        np.testing.assert_allclose(whole.contacts.dist.sum(-1), 1, atol=1e-5)


@pytest.mark.parametrize("model", ["joint", "joint-quick"])
def test_the_last_helix_stays_when_hits_stop_early(alignment, model):
    letters = alignment.letters.copy()
    letters[1:, 122:] = GAP
    found = predict(Alignment(letters=letters), model=model)
    assert found.ss.states[131:143] == "H" * 12
    assert found.contacts is None or found.contacts.contact[131:143, :120].max() > 0.2


@pytest.mark.parametrize("model", ["joint", "joint-quick"])
def test_a_membrane_helix_between_disordered_stretches_is_kept(model):
    found, helix = predict(GLYCOPHORIN, model=model), slice(75, 92)
    assert found.topology.states[helix] == "H" * 17
    assert found.ss.states[helix].count("H") >= 15
    assert (found.topology.states[0], found.topology.states[-1]) == ("o", "i")
    assert found.disorder.disorder[helix].max() < 0.5 < found.disorder.disorder[-15:].min()


def test_ends_that_hits_cover_are_found_at_any_depth(alignment):
    rng = np.random.default_rng(0)
    for end, feature in ((SIGNAL, "topology"), (TAG, "disorder")):
        copies = np.tile(np.frombuffer(end.encode(), np.uint8), (alignment.depth, 1))
        copies[1:] = np.where(rng.random(copies[1:].shape) < 0.4, rng.permuted(copies[1:], axis=1), copies[1:])
        letters = np.hstack([copies, alignment.letters[:, 8:]])
        for depth in (1, 10, 69):
            found = predict(Alignment(letters=letters[:depth]), only=feature)
            assert found.topology.states[:17] == "S" * 17 if found.topology else found.disorder.disordered[:15].all()


def test_a_long_region_without_hits_is_named(alignment):
    letters = np.pad(alignment.letters, ((0, 0), (0, 76)), constant_values=GAP)
    letters[0, 147:] = list(b"MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG")
    assert any(
        "of 223 residues have no hits" in each for each in predict(Alignment(letters=letters), only="ss").cautions
    )
