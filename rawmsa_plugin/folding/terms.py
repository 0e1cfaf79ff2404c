"""The restraints' terms of the folding energy. Each scores a flat array of atoms."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks import DistanceRestraint, Potentials, Restraints, TorsionRestraint
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_plugin.folding.frames import ATOMS
from rawmsa_plugin.folding.measures import measure, places_of
from rawmsa_plugin.restraints.coarsening import MOST_SURE_BOUND
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS

Term = Callable[[Tensor], Tensor]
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


def restraint_terms(restraints: Restraints, device: torch.device) -> list[Term]:
    """Every potential and every bounded restraint, but for those that only sum up a potential."""
    tables = {name: each for name, each in restraints.potentials.items() if name in _ATOMS_OF and len(each.residues)}
    terms: list[Term] = [_Table(name, table, restraints.sequence, device) for name, table in tables.items()]
    has_distances, has_torsions = "dist" in tables, "backbone_phi" in tables
    distances = [each for each in restraints.distances if not (has_distances and each.source == PREDICTED)]
    torsions = [each for each in restraints.torsions if not (has_torsions and each.source == PREDICTED)]
    if distances:
        terms.append(_Bounds(distances, has_distances, device))
    if torsions:
        terms.append(_Torsions(torsions, _FIRM_TORSION_WEIGHT if has_torsions else _TORSION_WEIGHT, device))
    return terms


class _Table:
    """Tabulated energies, smoothed as a quadratic B-spline."""

    def __init__(self, name: str, table: Potentials, sequence: str, device: torch.device) -> None:
        slots = np.array([ATOMS.index(contact_atom(sequence, residue).name) for residue in range(len(sequence))])
        rows = []
        for column, shift, atom in _ATOMS_OF[name]:
            residues = table.residues[:, column] + shift
            rows.append(residues * len(ATOMS) + (slots[residues] if name == "dist" else ATOMS.index(atom)))
        self.indices = torch.from_numpy(np.stack(rows)).to(device)
        grid = table.grid if name == "dist" else np.radians(table.grid)
        self.first, self.step, self.size = float(grid[0]), float(grid[1] - grid[0]), len(grid)
        padded = np.pad(WEIGHTS[name] * table.energy, ((0, 0), (1, 1)), "wrap" if len(rows) == 4 else "edge")
        before, at, after = padded[:, :-2], padded[:, 1:-1], padded[:, 2:]
        terms = np.stack([(before + 6 * at + after) / 8, (after - before) / 2, (before + after) / 2 - at], -1)
        self.terms = torch.from_numpy(terms.reshape(-1, 3)).float().to(device)
        self.starts = torch.arange(len(padded), device=device) * self.size

    def __call__(self, atoms: Tensor) -> Tensor:
        place = ((measure(atoms, self.indices) - self.first) / self.step).clamp(-0.4999, self.size - 0.5001)
        nearest = place.detach().round()
        value, slope, curve = self.terms.index_select(0, self.starts + nearest.long()).unbind(-1)
        offset = place - nearest
        return (value + offset * (slope + offset * curve)).sum()


class _Bounds:
    """Flat between the bounds. Beyond them it levels off, to forgive a false restraint; a sure `firm` one is linear."""

    def __init__(self, restraints: Sequence[DistanceRestraint], firm: bool, device: torch.device) -> None:
        self.firm = firm
        self.places = places_of([pair for each in restraints for pair in each.pairs], 2, device)
        self.owners = torch.tensor([k for k, each in enumerate(restraints) for _ in each.pairs], device=device)
        values = [(each.lower, each.upper, each.force_constant) for each in restraints]
        self.lower, self.upper, self.constant = torch.tensor(values, dtype=torch.float32, device=device).T
        self.is_sure = torch.tensor([each.weight > MOST_SURE_BOUND for each in restraints], device=device)

    def __call__(self, atoms: Tensor) -> Tensor:
        distance = measure(atoms, self.places)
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


class _Torsions:
    """Flat within each tolerance, and then quadratic."""

    def __init__(self, restraints: Sequence[TorsionRestraint], weight: float, device: torch.device) -> None:
        self.places = places_of([each.atoms for each in restraints], 4, device)
        values = [(math.radians(each.angle), math.radians(each.tolerance), weight * each.weight) for each in restraints]
        self.angle, self.tolerance, self.constant = torch.tensor(values, dtype=torch.float32, device=device).T

    def __call__(self, atoms: Tensor) -> Tensor:
        away = (measure(atoms, self.places) - self.angle + math.pi) % math.tau - math.pi
        return (self.constant * F.relu(away.abs() - self.tolerance).square()).sum()
