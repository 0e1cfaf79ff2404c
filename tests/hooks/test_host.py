from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pluggy
import pytest

from rawmsa_hooks import (
    Accessibility,
    Alignment,
    Atom,
    Contacts,
    DistanceRestraint,
    ExportFormat,
    Host,
    InputError,
    Prediction,
    ProviderError,
    Restraints,
    hookimpl,
)

TINY = Alignment.from_rows(["MKGL", "M-GI"])


def host_with(**hooks):
    host = Host()
    host.register(SimpleNamespace(**{name: hookimpl(function) for name, function in hooks.items()}), "mine")
    return host


def test_lists_what_each_provider_offers():
    offers = Host().providers()
    assert offers["joint"] == ["ss", "rsa", "contacts", "disorder", "topology", "interface"]
    assert offers["joint-quick"] == ["ss", "rsa", "disorder", "topology"]
    assert offers["restraints"] == ["restraints"]


def test_mixes_providers_by_name(short):
    host = host_with(rawmsa_accessibility=lambda alignment: Accessibility(rsa=np.full(alignment.length, 0.5)))
    mixed = host.predict(short, {"ss": "joint-quick", "rsa": "mine"})
    assert (mixed.rsa.rsa == 0.5).all()
    assert mixed.ss.provenance[0].model == "joint-quick"
    assert host.predict(short, {"rsa": "joint-quick"}).rsa.rsa.std() > 0.1


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (Contacts(contact=np.zeros((3, 3))), r"shape \(3, 3\)"),
        (Contacts(contact=np.zeros((4, 4)), dist=np.zeros((4, 4, 36))), "dist has shape"),
        (Contacts(contact=np.full((4, 4), np.nan)), "not numbers from 0 to 1"),
        (Contacts(contact=np.full((4, 4), 3.0)), "not numbers from 0 to 1"),
        (Contacts(contact=[[0.0] * 4] * 4), "not a NumPy array"),
        (np.zeros((4, 4)), "ndarray"),
        (None, "NoneType"),
    ],
)
def test_refuses_a_bad_result_by_the_providers_name(result, cause):
    with pytest.raises(ProviderError, match=f"'mine'.*{cause}"):
        host_with(rawmsa_contacts=lambda: result).predict(TINY, {"contacts": "mine"})


@pytest.mark.parametrize(("residue", "cause"), [(2, "glycine"), (4, "outside"), (-1, "outside")])
def test_refuses_restraints_on_atoms_that_do_not_exist(residue, cause):
    bad = DistanceRestraint(first=Atom(0, "CB"), second=Atom(residue, "CB"), lower=3, upper=8, weight=1)
    host = host_with(rawmsa_restraints=lambda: Restraints(sequence="MKGL", distances=(bad,)))
    with pytest.raises(ProviderError, match=f"'mine'.*{cause}"):
        host.restraints(Prediction(sequence="MKGL"), provider="mine")


@pytest.mark.parametrize(("name", "cause"), [("nobody", "is not installed"), ("joint-quick", "does not offer")])
def test_names_the_alternatives_to_a_wrong_choice(name, cause):
    with pytest.raises(ProviderError, match=f"{cause}.*choose from: joint"):
        Host().predict(TINY, {"contacts": name})


def test_a_misspelt_hook_fails_at_once():
    with pytest.raises(pluggy.PluginValidationError):
        host_with(rawmsa_contact=lambda: None)


def test_two_formats_cannot_share_a_name():
    twin = ExportFormat(name="ss2", suffix=".x", description="", needs=(), render=str)
    with pytest.raises(ProviderError, match="ss2"):
        host_with(rawmsa_export_formats=lambda: [twin]).formats()


@pytest.mark.parametrize("rows", [[], "MKV", ["MKV", "MK"], ["M-V"], ["MKV", "MkV"], ["MKV", "MéV"], [""]])
def test_an_alignment_checks_its_rows(rows):
    with pytest.raises(InputError):
        Alignment.from_rows(rows)


def test_an_alignment_cannot_change_behind_a_providers_back():
    letters = TINY.letters.copy()
    built = Alignment(letters=letters)
    letters[0, 0] = ord("A")
    assert built.sequence == "MKGL"
    assert not built.letters.flags.writeable


def test_wrappers_fire_around_the_chosen_provider_only(short):
    class Halving:
        @hookimpl(wrapper=True)
        def rawmsa_accessibility(self):
            result = yield
            return replace(result, rsa=result.rsa / 2)

    host = host_with(rawmsa_accessibility=lambda alignment: Accessibility(rsa=np.ones(alignment.length)))
    plain = host.predict(short, {"rsa": "joint-quick"}).rsa.rsa
    host.register(Halving(), "halving")
    assert (host.predict(short, {"rsa": "mine"}).rsa.rsa == 0.5).all()
    host.register(SimpleNamespace(rawmsa_accessibility=hookimpl(tryfirst=True)(lambda: 1 / 0)), "pushy")
    np.testing.assert_allclose(host.predict(short, {"rsa": "joint-quick", "ss": "joint-quick"}).rsa.rsa, plain / 2)
    assert (host.predict(short, {"rsa": "mine"}).rsa.rsa == 0.5).all()
    assert "halving" not in host.providers()


def test_a_third_party_gets_the_credit():
    host = host_with(rawmsa_accessibility=lambda: Accessibility(rsa=np.ones(4)))
    assert [(run.model, run.rows_read) for run in host.predict(TINY, {"rsa": "mine"}).provenance] == [("mine", 2)]


def test_a_provider_is_told_all_that_is_wanted_and_may_answer_a_part():
    asked = []
    host = host_with(
        rawmsa_features=lambda wanted: asked.append(wanted) or {"rsa": Accessibility(rsa=np.ones(4))},
        rawmsa_accessibility=lambda: pytest.fail("this was answered already"),
        rawmsa_contacts=lambda: Contacts(contact=np.zeros((4, 4))),
    )
    assert list(host.predict(TINY, {"rsa": "mine", "contacts": "mine"}).features()) == ["rsa", "contacts"]
    assert asked == [("rsa", "contacts")]


def test_merged_restraints_keep_their_sources_and_count_once(restraints):
    link = DistanceRestraint(
        first=Atom(0, "CA"), second=Atom(99, "CA"), lower=0, upper=25, weight=1, source="links.csv"
    )
    mine = Restraints(sequence=restraints.sequence, distances=(link, restraints.distances[3]))
    merged = restraints.merged(mine)
    assert merged.distances == (link, *restraints.distances)
    assert merged.potentials == restraints.potentials
    with pytest.raises(InputError, match="different sequences"):
        mine.merged(Restraints(sequence="MK"))


def test_residues_of_different_chains_are_never_neighbours():
    contacts = Prediction(sequence="MKVL", chain_lengths=(2, 2), contacts=Contacts(contact=np.ones((4, 4)))).contacts
    assert list(zip(*contacts.ranked()[:2], strict=True)) == [(0, 2), (0, 3), (1, 2), (1, 3)]
