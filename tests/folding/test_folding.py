from dataclasses import replace
from types import SimpleNamespace

import biotite.structure as struc
import numpy as np
import pytest
import torch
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
from rawmsa_plugin import predict
from rawmsa_plugin.folding.frames import build_chain
from rawmsa_plugin.folding.model import fold, write_model
from rawmsa_plugin.structures.geometry import backbone_torsions, true_distances


@pytest.fixture(scope="module")
def model(prediction):
    return fold(prediction, device="cpu")


def similarity(model, chain):
    """A lower bound of the TM-score, from one robust superposition."""
    native, own = chain.backbone[chain.observed, 1], model.coord[model.atom_name == "CA"][chain.observed]
    fitted = struc.superimpose_without_outliers(native, own)[0]
    return np.mean(
        1 / (1 + (np.linalg.norm(fitted - native, axis=1) / (1.24 * (len(native) - 15) ** (1 / 3) - 1.8)) ** 2)
    )


def test_the_example_folds(model, chain):
    assert similarity(model, chain) > 0.72


def test_the_geometry_is_sound(model, prediction):
    n, ca, c = (model.coord[model.atom_name == name] for name in ("N", "CA", "C"))
    np.testing.assert_allclose(struc.distance(c[:-1], n[1:]), 1.329, atol=0.04)
    np.testing.assert_allclose(np.degrees(struc.angle(ca[:-1], c[:-1], n[1:])), 116.2, atol=6)
    phi, _, omega = np.degrees(struc.dihedral_backbone(model))
    assert np.nanmin(np.abs(omega)) > 160
    assert np.nanmax(phi[prediction.ss.ss3[:, 0] > 0.98]) < -30  # right-handed
    distant = np.abs(model.res_id - model.res_id[:, None]) > 1
    assert squareform(pdist(model.coord))[distant].min() > 2.3
    assert not ((model.res_name == "GLY") & (model.atom_name == "CB")).any()


def test_confidence_is_low_in_the_loose_end(model):
    assert model.b_factor[model.res_id <= 8].mean() < 50
    assert model.b_factor[(model.res_id > 85) & (model.res_id < 100)].mean() > 60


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


@pytest.mark.parametrize("name", ["m.pdb", "m.cif"])
def test_a_model_reads_back(model, tmp_path, name):
    write_model(model, tmp_path / name)
    loaded = load_structure(tmp_path / name, extra_fields=["b_factor"])
    np.testing.assert_allclose(loaded.coord, model.coord, atol=1e-3)
    np.testing.assert_allclose(loaded.b_factor, model.b_factor, atol=1e-3)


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
    angles = torch.tensor([[-1.1, -2.0, 1.0, -1.5], [-0.7, 2.4, 0.6, 3.0]])
    phi, psi = backbone_torsions(build_chain(*angles))
    torch.testing.assert_close((phi[1:], psi[:-1]), (angles[0, 1:], angles[1, :-1]), atol=1e-4, rtol=0)


def test_cuda_folds_as_well(cuda, prediction, model, chain):
    assert similarity(fold(prediction, device=cuda), chain) == pytest.approx(similarity(model, chain), abs=0.05)
