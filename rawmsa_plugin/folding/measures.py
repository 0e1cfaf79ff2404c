"""Distances and angles between atoms that are named by their places in a flat L x 5 array."""

from collections.abc import Sequence

import torch
from torch import Tensor

from rawmsa_hooks import Atom, InputError
from rawmsa_plugin.folding.frames import ATOMS
from rawmsa_plugin.structures.geometry import bond_angle, dihedral


def places_of(groups: Sequence[Sequence[Atom]], size: int, device: torch.device) -> Tensor:
    """The places of K groups of `size` atoms, `size` x K."""
    unknown = {atom.name for group in groups for atom in group} - set(ATOMS)
    if unknown:
        raise InputError(f"a restraint names atom {min(unknown)}, and a backbone model has only {', '.join(ATOMS)}")
    flat = [[atom.residue * len(ATOMS) + ATOMS.index(atom.name) for atom in group] for group in groups]
    return torch.tensor(flat, dtype=torch.long, device=device).view(-1, size).T.contiguous()


def measure(atoms: Tensor, places: Tensor) -> Tensor:
    """Distances, angles or dihedrals, by whether `places` has two, three or four rows."""
    points = atoms.index_select(0, places.flatten()).view(len(places), -1, 3).unbind()
    if len(points) == 2:
        return ((points[0] - points[1]).square().sum(-1) + 1e-8).sqrt()
    return bond_angle(*points) if len(points) == 3 else dihedral(*points)
