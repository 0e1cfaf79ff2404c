"""The energy that folding lowers: the restraints, the peptide bonds, and repulsion between atoms."""

import math
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from scipy.spatial import KDTree
from torch import Tensor

from rawmsa_hooks import Atom, InputError, Potentials, Restraints
from rawmsa_plugin.folding.frames import ANGLE_AT_C, ANGLE_AT_N, ATOMS, CA_C, N_CA, PEPTIDE_BOND
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS
from rawmsa_plugin.structures.geometry import bond_angle, dihedral

WEIGHTS = {"dist": 1.0, "omega": 0.5, "theta": 0.5, "phi": 0.5, "backbone_phi": 2.0, "backbone_psi": 2.0}
# The atoms of each quantity: which of a site's residues, how far along the chain from it, and the name.
_ATOMS_OF = {
    "dist": ((0, 0, "CB"), (1, 0, "CB")),
    "omega": ((0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB"), (1, 0, "CA")),
    "theta": ((0, 0, "N"), (0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB")),
    "phi": ((0, 0, "CA"), (0, 0, "CB"), (1, 0, "CB")),
} | {name: tuple((0, *atom) for atom in atoms) for name, atoms in TORSION_ATOMS.items()}
_RADII = (1.5, 2.0, 1.7, 1.9, 1.3)  # of `ATOMS`; N and O are small enough to form a hydrogen bond
_NEIGHBOURHOOD = 6.0


def _measure(atoms: Tensor, indices: Tensor) -> Tensor:
    """Distances, angles or dihedrals, by whether `indices` has two, three or four rows."""
    points = atoms.index_select(0, indices.flatten()).view(len(indices), -1, 3).unbind()
    if len(points) == 2:
        return ((points[0] - points[1]).square().sum(-1) + 1e-8).sqrt()
    return bond_angle(*points) if len(points) == 3 else dihedral(*points)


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
        place = ((_measure(atoms, self.indices) - self.first) / self.step).clamp(-0.4999, self.size - 0.5001)
        nearest = place.detach().round()
        value, slope, curve = self.terms.index_select(0, self.starts + nearest.long()).unbind(-1)
        offset = place - nearest
        return (value + offset * (slope + offset * curve)).sum()


class Energy:
    """Scores L x 5 x 3 atoms. Bounded restraints count where no potential covers their kind."""

    def __init__(self, restraints: Restraints, device: torch.device) -> None:
        self.device, sequence = device, restraints.sequence
        tables = {name: table for name, table in restraints.potentials.items() if len(table.residues)}
        self.tables = [_Table(name, table, sequence, device) for name, table in tables.items() if name in _ATOMS_OF]
        distances = () if "dist" in tables else restraints.distances
        torsions = () if "backbone_phi" in tables else restraints.torsions
        self.pairs = self._indices([(each.first, each.second) for each in distances], 2)
        self.bounds = (
            torch.tensor([(each.lower, each.upper, each.weight) for each in distances], device=device).view(-1, 3).T
        )
        self.quads = self._indices([each.atoms for each in torsions], 4)
        self.angles = (
            torch.tensor([(each.angle, each.tolerance, each.weight) for each in torsions], device=device).view(-1, 3).T
        )
        radii = np.tile(_RADII, (len(sequence), 1))
        radii[[letter == "G" for letter in sequence], ATOMS.index("CB")] = -np.inf
        self.radii = radii.ravel()
        links = [((0, "C"), (1, "N")), ((0, "CA"), (1, "N")), ((0, "C"), (1, "CA"))]
        starts = range(len(sequence) - 1)
        self.links = self._indices(
            [[Atom(i + shift, name) for shift, name in link] for link in links for i in starts], 2
        )
        self.planes = self._indices(
            [[Atom(i, "CA"), Atom(i, "C"), Atom(i + 1, "N"), Atom(i + 1, "CA")] for i in starts], 4
        )
        ideal = [PEPTIDE_BOND, _third_side(CA_C, PEPTIDE_BOND, ANGLE_AT_C), _third_side(N_CA, PEPTIDE_BOND, ANGLE_AT_N)]
        self.link_lengths = torch.tensor(ideal, device=device).repeat_interleave(len(starts))

    def _indices(self, groups: Sequence[Sequence[Atom]], size: int) -> Tensor:
        if unknown := {atom.name for group in groups for atom in group} - set(ATOMS):
            raise InputError(f"a restraint names atom {min(unknown)}, and a backbone model has only {', '.join(ATOMS)}")
        flat = [[atom.residue * len(ATOMS) + ATOMS.index(atom.name) for atom in group] for group in groups]
        return torch.tensor(flat, dtype=torch.long, device=self.device).view(-1, size).T.contiguous()

    def find_neighbours(self, atoms: Tensor) -> None:
        """List the atoms that are near enough to collide in the next few steps."""
        pairs = KDTree(atoms.detach().flatten(0, 1).cpu().numpy()).query_pairs(_NEIGHBOURHOOD, output_type="ndarray")
        closest = self.radii[pairs].sum(1)
        kept = (np.diff(pairs // len(ATOMS))[:, 0] >= 2) & (closest > 0)
        self.neighbours = torch.from_numpy(pairs[kept].T.copy()).to(self.device)
        self.closest = torch.from_numpy(closest[kept]).float().to(self.device)

    def __call__(self, atoms: Tensor, bonding: float, repulsion: float) -> Tensor:
        """`bonding` and `repulsion` weigh the chain's own terms, which start weak so that it can untangle."""
        atoms = atoms.flatten(0, 1)
        stretch = (_measure(atoms, self.links) - self.link_lengths).square().sum()
        twist = (1 + _measure(atoms, self.planes).cos()).sum()
        total = bonding * (stretch + 0.3 * twist) + sum(table(atoms) for table in self.tables)
        if repulsion:
            total = total + repulsion * F.relu(self.closest - _measure(atoms, self.neighbours)).square().sum()
        if self.pairs.numel():
            (lower, upper, weight), distance = self.bounds, _measure(atoms, self.pairs)
            total = total + (4 * weight * (distance - distance.clamp(lower, upper)).square().add(1).log()).sum()
        if self.quads.numel():
            angle, tolerance, weight = self.angles
            away = (_measure(atoms, self.quads) - angle.deg2rad() + math.pi) % math.tau - math.pi
            total = total + (20 * weight * F.relu(away.abs() - tolerance.deg2rad()).square()).sum()
        return total


def _third_side(a: float, b: float, angle: float) -> float:
    return math.sqrt(a * a + b * b - 2 * a * b * math.cos(angle))
