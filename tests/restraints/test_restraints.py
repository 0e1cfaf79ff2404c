from dataclasses import replace

import numpy as np
import pytest
import torch

from rawmsa_hooks import Contacts, Host, InputError, SecondaryStructure, Selection
from rawmsa_plugin.structures.geometry import backbone_torsions, true_distances


def pairs(restraints):
    return [(each.first.residue, each.second.residue) for each in restraints.distances]


def test_the_default_restraints_mostly_hold_in_the_crystal(restraints, chain):
    distances = true_distances(chain.backbone, restraints.sequence)
    held = [
        each.lower <= distances[pair] <= each.upper
        for each, pair in zip(restraints.distances, pairs(restraints), strict=True)
    ]
    assert len(held) > 80
    assert np.mean(held) > 0.8
    torsions = dict(zip("CN", backbone_torsions(torch.tensor(chain.backbone)), strict=True))
    away = [
        (torsions[each.atoms[0].name][each.atoms[1].residue].rad2deg() - each.angle + 180) % 360 - 180
        for each in restraints.torsions
    ]
    held = [abs(x) <= each.tolerance for x, each in zip(away, restraints.torsions, strict=True) if x.isfinite()]
    assert len(held) > 150
    assert np.mean(held) > 0.85


def test_glycine_has_ca_and_others_cb(restraints):
    found = {
        (restraints.sequence[atom.residue] == "G", atom.name)
        for each in restraints.distances
        for atom in (each.first, each.second)
    }
    assert found == {(True, "CA"), (False, "CB")}


def test_selection(prediction):
    top = Host().restraints(prediction, Selection(top=0.2, min_separation=24))
    assert len(top.distances) == len(top.potentials["dist"].residues) == 147 // 5
    assert all(j - i >= 24 for i, j in pairs(top))
    weights = [each.weight for each in Host().restraints(prediction, Selection(min_probability=0.3)).distances]
    assert weights == sorted(weights, reverse=True)
    assert len(weights) == np.triu(prediction.contacts.contact >= 0.3, 6).sum()


@pytest.mark.parametrize("options", [{"top": 0}, {"top": np.nan}, {"min_probability": 70}, {"min_separation": 0}])
def test_a_senseless_selection_is_refused(options):
    with pytest.raises(InputError):
        Selection(**options)


def test_bare_features_of_another_provider_suffice(prediction, restraints):
    bare = replace(
        prediction, contacts=Contacts(contact=prediction.contacts.contact), ss=SecondaryStructure(ss3=prediction.ss.ss3)
    )
    found = Host().restraints(bare)
    assert pairs(found) == pairs(restraints)
    assert {each.upper for each in found.distances} == {8}
    assert np.median([each.angle for each in found.torsions if each.atoms[0].name == "C"]) == pytest.approx(-63, abs=3)


def test_a_potential_is_lowest_near_the_true_distance(restraints, chain):
    table = restraints.potentials["dist"]
    error = table.grid[table.energy.argmin(1)] - true_distances(chain.backbone, restraints.sequence)[*table.residues.T]
    assert np.nanmedian(np.abs(error)) < 1.5
