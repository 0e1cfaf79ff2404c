"""Turn restraints into terms of the folding energy."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks import DistanceRestraint, Potentials, Restraints, TorsionRestraint
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_plugin.folding.frames import CA, CB
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.terms import Springs, Table, Term
from rawmsa_plugin.restraints.coarsening import MOST_SURE_BOUND, on_atoms
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS, residues_with
from rawmsa_plugin.structures.amino_acids import BACKBONE

WEIGHTS = {"dist": 1.0, "omega": 0.5, "theta": 0.5, "phi": 0.5, "backbone_phi": 2.0, "backbone_psi": 2.0}
# The atoms of each quantity: which of a site's residues, how far along the chain from it, and the name.
_ATOMS_OF = {
    "dist": ((0, 0, "CB"), (1, 0, "CB")),
    "omega": ((0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB"), (1, 0, "CA")),
    "theta": ((0, 0, "N"), (0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB")),
    "phi": ((0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB")),
} | {name: tuple((0, *atom) for atom in atoms) for name, atoms in TORSION_ATOMS.items()}
_DISTANCE_WEIGHT, _TORSION_WEIGHT = 4.0, 20.0
# Beside potentials, one restraint pulls against hundreds of pairs, so it must be firmer to count.
_FIRM_DISTANCE_WEIGHT, _FIRM_TORSION_WEIGHT = 20.0, 200.0
_LINEAR_AFTER = 2.0  # A


def table_terms(restraints: Restraints, molecule: Molecule, names: Sequence[str]) -> list[Table]:
    """The potentials of these names, as far as there are any."""
    return [_table(name, restraints.potentials[name], molecule) for name in names if has_table(restraints, name)]


def has_table(restraints: Restraints, name: str) -> bool:
    """Whether there is a potential of this name."""
    return name in restraints.potentials and len(restraints.potentials[name].residues) > 0


def bounded_terms(restraints: Restraints, molecule: Molecule) -> list[Term]:
    """Every bounded restraint on the nearest atoms that the molecule has, but for those that sum up a potential."""
    has_distances, has_torsions = has_table(restraints, "dist"), has_table(restraints, "backbone_phi")
    restated = on_atoms(restraints, [frozenset(names) for names in molecule.names.tolist()])
    distances = [each for each in restated.distances if not (has_distances and each.source == PREDICTED)]
    torsions = [each for each in restated.torsions if not (has_torsions and each.source == PREDICTED)]
    terms: list[Term] = []
    if distances:
        terms.append(_Bounds(distances, has_distances, molecule))
    if torsions:
        terms.append(_torsions(torsions, _FIRM_TORSION_WEIGHT if has_torsions else _TORSION_WEIGHT, molecule))
    return terms


def _table(name: str, table: Potentials, molecule: Molecule) -> Table:
    contact_slots = np.where(molecule.names[:, CB] == "", CA, CB)
    if name in TORSION_ATOMS:  # a part that was cut from a chain lacks the torsions at its new ends
        kept = np.isin(table.residues[:, 0], residues_with(name, molecule.chain_lengths))
        table = replace(table, residues=table.residues[kept], energy=table.energy[kept])
    columns = []
    for column, shift, atom in _ATOMS_OF[name]:
        residues = table.residues[:, column] + shift
        columns.append((residues, contact_slots[residues] if name == "dist" else BACKBONE.index(atom)))
    grid = table.grid if name == "dist" else np.radians(table.grid)
    return Table.of(molecule.places(*columns), grid, table.energy, WEIGHTS[name])


def _torsions(restraints: Sequence[TorsionRestraint], weight: float, molecule: Molecule) -> Springs:
    values = [(math.radians(each.angle), weight * each.weight, math.radians(each.tolerance)) for each in restraints]
    return Springs(molecule.places_of([each.atoms for each in restraints]), *molecule.tensor(values).T)


class _Bounds:
    """Flat between the bounds. Beyond them it levels off, to forgive a false restraint; a sure `firm` one is linear."""

    def __init__(self, restraints: Sequence[DistanceRestraint], firm: bool, molecule: Molecule) -> None:
        self.firm = firm
        self.places = molecule.places_of([pair for each in restraints for pair in each.pairs])
        self.owners = molecule.tensor([k for k, each in enumerate(restraints) for _ in each.pairs]).long()
        values = [(each.lower, each.upper, each.force_constant) for each in restraints]
        self.lower, self.upper, self.constant = molecule.tensor(values).T
        self.is_sure = molecule.tensor([each.weight > MOST_SURE_BOUND for each in restraints]).bool()

    def __call__(self, values: Tensor) -> Tensor:
        distance = values
        if len(distance) > len(self.lower):  # an ambiguous restraint acts on its closest pair
            distance = torch.zeros_like(self.lower).scatter_reduce(0, self.owners, distance, "amin", include_self=False)
        allowed = distance.detach().clamp(self.lower, self.upper)
        if self.firm:
            linear = 2 * F.huber_loss(distance, allowed, reduction="none", delta=_LINEAR_AFTER)
            levelling = _LINEAR_AFTER**2 * ((distance - allowed) / _LINEAR_AFTER).square().log1p()
            cost = _FIRM_DISTANCE_WEIGHT * torch.where(self.is_sure, linear, levelling)
        else:
            cost = _DISTANCE_WEIGHT * (distance - allowed).square().log1p()
        return (self.constant * cost).sum()
