from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import biotite.structure as struc
import numpy as np
import pytest
import torch
from biotite.structure import info
from biotite.structure.io import load_structure
from scipy.spatial.distance import pdist, squareform

from rawmsa_hooks import (
    Atom,
    Contacts,
    DistanceRestraint,
    Host,
    Prediction,
    Restraints,
    SecondaryStructure,
    Selection,
    hookimpl,
)
from rawmsa_plugin import fold_ensemble, predict, read_alignment
from rawmsa_plugin.folding.disulfides import find_bridges
from rawmsa_plugin.folding.frames import build_chain
from rawmsa_plugin.folding.measures import measure
from rawmsa_plugin.folding.model import fold
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.refining import Refinement
from rawmsa_plugin.folding.stretches import independent_lengths
from rawmsa_plugin.structures.geometry import backbone_torsions, true_distances

GAMMA = ("CG", "CG1", "OG", "OG1", "SG")


@pytest.fixture(scope="module")
def model(prediction):
    return fold(prediction, device="cpu")


def similarity(model, chain):
    """A lower bound of the TM-score, from one robust superposition."""
    native, own = chain.backbone[chain.observed, 1], model.coord[model.atom_name == "CA"][chain.observed]
    fitted = struc.superimpose_without_outliers(native, own)[0].apply(own)
    return np.mean(
        1 / (1 + (np.linalg.norm(fitted - native, axis=1) / (1.24 * (len(native) - 15) ** (1 / 3) - 1.8)) ** 2)
    )


def test_the_example_folds(model, chain):
    assert similarity(model, chain) > 0.72


@pytest.fixture(scope="module")
def wrong_model(example):
    """From one sequence, the prediction contradicts itself."""
    return fold(predict(example.fasta))


@pytest.mark.parametrize("kind", ["model", "wrong_model"])
def test_the_geometry_is_sound(kind, request):
    assert_sound(request.getfixturevalue(kind))


def assert_sound(model):
    n, ca, c = (model.coord[model.atom_name == name] for name in ("N", "CA", "C"))
    np.testing.assert_allclose(struc.distance(c[:-1], n[1:]), 1.329, atol=0.05)
    np.testing.assert_allclose(np.degrees(struc.angle(ca[:-1], c[:-1], n[1:])), 116.5, atol=9)
    assert np.nanmin(np.abs(np.cos(struc.dihedral_backbone(model)[2]))) > np.cos(np.radians(30))
    bonds = struc.connect_via_residue_names(model).as_array()[:, :2]
    distances = squareform(pdist(model.coord))
    assert 1.18 < distances[*bonds.T].min() < distances[*bonds.T].max() < 1.9  # so every ring is closed
    distances[*bonds.T] = distances[*bonds.T[::-1]] = 9
    sulphurs = model.atom_name == "SG"
    assert distances[(model.res_id[:, None] < model.res_id) & ~np.outer(sulphurs, sulphurs)].min() > 2.15
    for residue in struc.residue_iter(model):
        ideal = info.residue(residue.res_name[0])
        assert set(residue.atom_name) | {"OXT"} == set(ideal.atom_name[ideal.element != "H"])
        for names in (("N", "C", "CA", "CB"), ("CA", "CG2", "CB", "CG1"), ("CA", "CG2", "CB", "OG1")):
            if set(names) <= set(residue.atom_name):
                own, true = (
                    struc.dihedral(*(x.coord[x.atom_name == name][0] for name in names)) for x in (residue, ideal)
                )
                assert own == pytest.approx(true, abs=0.3)


def test_helices_are_right_handed_and_hydrogen_bonded(model, prediction):
    helical = np.flatnonzero(np.convolve(prediction.ss.ss3[:, 0] > 0.98, np.ones(5), "valid") == 5)
    assert np.degrees(struc.dihedral_backbone(model)[0][helical]).max() < -30
    n, o = (model.coord[model.atom_name == name] for name in ("N", "O"))
    assert np.mean(struc.distance(o[helical], n[helical + 4]) < 3.3) > 0.85


def test_side_chains_are_mostly_in_the_crystals_rotamers(model, example):
    def chi1(atoms):
        paths = (
            [each.coord[each.atom_name == name] for name in ("N", "CA", "CB")]
            + [each.coord[np.isin(each.atom_name, GAMMA)]]
            for each in struc.residue_iter(atoms)
        )
        return {
            number: struc.dihedral(*path)[0]
            for number, path in zip(struc.get_residues(atoms)[0], paths, strict=True)
            if len(path[3])
        }

    own, true = chi1(model), chi1(load_structure(example.pdb))
    assert np.mean([np.cos(own[number] - angle) > np.cos(np.radians(40)) for number, angle in true.items()]) > 0.55


def test_a_backbone_has_five_atoms_a_residue(short):
    found = fold(predict(short), backbone=True)
    assert set(found.atom_name) == {"N", "CA", "C", "O", "CB"}
    assert not ((found.res_name == "GLY") & (found.atom_name == "CB")).any()


def with_cysteines(prediction, *residues):
    return replace(prediction, sequence="".join("C" if i in residues else a for i, a in enumerate(prediction.sequence)))


@pytest.fixture(scope="module")
def bridged(prediction):
    """The example with cysteines at its two residues that are surest to be within 5 A."""
    able = np.array([letter not in "GPC" for letter in prediction.sequence])
    close = np.triu(prediction.contacts.dist[..., 1:7].sum(-1) * np.outer(able, able), 10)
    pair = tuple(map(int, np.unravel_index(close.argmax(), close.shape)))
    return SimpleNamespace(prediction=with_cysteines(prediction, *pair), pair=pair)


@pytest.mark.parametrize("relax", [False, True])
def test_a_supported_disulfide_is_closed(bridged, relax):
    (found,) = fold_ensemble(bridged.prediction, 1, relax=relax)
    assert found.disulfides == [bridged.pair]
    assert found.confidence.std() > 5
    assert_sound(found.atom_array())


def test_cysteines_around_a_metal_stay_free():
    molecule = Molecule("ACAACAAAAACAACA", (), torch.device("cpu"), side_chains=True)
    atoms = 30 * np.arange(15.0)[:, None, None] + np.zeros((15, 5, 3))
    atoms[[1, 4]] = np.array([[1.6, 1.6, 1.6], [1.6, -1.6, -1.6]])[:, None]
    contacts = Contacts(contact=np.ones((15, 15)))
    assert find_bridges(molecule, atoms, contacts) == [(1, 4)]
    atoms[[10, 13]] = np.array([[-1.6, 1.6, -1.6], [-1.6, -1.6, 1.6]])[:, None]
    assert find_bridges(molecule, atoms, contacts) == []


def test_a_likely_cis_proline_is_built(prediction, monkeypatch):
    proline, judge = prediction.sequence.index("P", 5), Refinement.of

    def sure_of_cis(atoms, own):
        return replace(judge(atoms, own), cis=np.eye(len(own.sequence))[proline])

    monkeypatch.setattr(Refinement, "of", sure_of_cis)
    found = fold(prediction)
    assert np.flatnonzero(np.abs(struc.dihedral_backbone(found)[2]) < 0.6).tolist() == [proline - 1]
    assert_sound(found)


def test_an_ensemble_is_ranked_and_its_models_differ(example):
    models = fold_ensemble(predict(read_alignment(example.fasta).sequence[20:80]), 3, backbone=True)
    assert (np.diff([each.confidence.mean() for each in models]) <= 0).all()
    assert all(struc.rmsd(a.coordinates, b.coordinates) > 0.3 for a, b in combinations(models, 2))


def test_confidence_follows_the_real_lddt(model, wrong_model, chain):
    for each in (model, wrong_model):
        trace = each[each.atom_name == "CA"][chain.observed]
        assert trace.b_factor.mean() == pytest.approx(
            100 * struc.lddt(replace_coordinates(trace, chain), trace), abs=12
        )
    assert model.b_factor.mean() > wrong_model.b_factor.mean() + 10


def replace_coordinates(trace, chain):
    native = trace.copy()
    native.coord = chain.backbone[chain.observed, 1]
    return native


def test_domains_that_nothing_joins_fold_apart_and_have_a_large_expected_error(prediction):
    span, far = slice(16, 144), np.eye(37, dtype=np.float32)[0]
    dist = np.broadcast_to(far, (256, 256, 37)).copy()
    dist[:128, :128] = dist[128:, 128:] = prediction.contacts.dist[span, span]
    twice = Prediction(
        sequence=2 * prediction.sequence[span],
        contacts=Contacts(contact=dist[..., 1:13].sum(-1), dist=dist),
        ss=SecondaryStructure(ss3=np.tile(prediction.ss.ss3[span], (2, 1))),
    )
    assert independent_lengths(Host().restraints(twice)) == pytest.approx((128, 128), abs=8)
    errors = fold_ensemble(twice, 1, backbone=True)[0].aligned_error
    assert errors[:128, 128:].mean() > 15 > 10 > errors[:128, :128].mean()


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_derivatives_of_a_measure_are_right(size):
    atoms = 3 * torch.randn(3, 12, dtype=torch.float64, generator=torch.Generator().manual_seed(size))
    assert torch.autograd.gradcheck(
        lambda x: measure(x, torch.arange(3 * size).view(size, 3)), atoms.requires_grad_(), atol=1e-3
    )


def test_confidence_is_low_in_the_disordered_end(model):
    end, core = model.b_factor[model.res_id <= 8], model.b_factor[(model.res_id > 85) & (model.res_id < 100)]
    assert end.mean() < core.mean() - 10


def test_true_contacts_alone_give_the_right_hand(prediction, chain):
    contact = (true_distances(chain.backbone, prediction.sequence) < 8).astype(float)
    bare = replace(prediction, contacts=Contacts(contact=contact), ss=SecondaryStructure(ss3=prediction.ss.ss3))
    assert similarity(fold(bare), chain) > 0.72


@pytest.mark.parametrize("length", [2, 9])
def test_a_chain_without_restraints_is_still_a_chain(length):
    found = fold(Prediction(sequence="MGXKVLHEW"[:length], contacts=Contacts(contact=np.zeros((length, length)))))
    np.testing.assert_allclose(
        np.linalg.norm(np.diff(found.coord[found.atom_name == "CA"], axis=0), axis=1), 3.8, atol=0.1
    )


def test_a_providers_bounds_count_beside_potentials(short):
    prediction, host = predict(short), Host()
    pull = DistanceRestraint(first=Atom(0, "CA"), second=Atom(28, "CA"), lower=30, upper=32, weight=1)
    ours = host.restraints(prediction, Selection(min_separation=1))
    both = ours.merged(Restraints(sequence=ours.sequence, distances=(pull,)))
    host.register(SimpleNamespace(rawmsa_restraints=hookimpl(lambda: both)), "mine")
    traces = (
        each.coord[each.atom_name == "CA"] for each in (fold(prediction), fold(prediction, provider="mine", host=host))
    )
    free, pulled = (np.linalg.norm(trace[0] - trace[28]) for trace in traces)
    assert free < 20
    assert pulled > 28


def test_a_built_chain_has_its_torsions():
    angles = np.array([[-1.1, -2.0, 1.0, -1.5], [-0.7, 2.4, 0.6, 3.0]])
    phi, psi = backbone_torsions(build_chain(*angles))
    np.testing.assert_allclose((phi[1:], psi[:-1]), (angles[0, 1:], angles[1, :-1]), atol=1e-4, rtol=0)


def test_cuda_folds_as_well(cuda, prediction, model, chain):
    assert similarity(fold(prediction, device=cuda), chain) == pytest.approx(similarity(model, chain), abs=0.05)
