"""A target's atoms, and how they follow from each residue's frame and chi angles."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from rawmsa_hooks import Atom, InputError
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.folding.frames import CA, CB, RESIDUE, C, N, next_atom, placed, with_oxygens
from rawmsa_plugin.structures.amino_acids import BACKBONE, MOST_CHIS, SLOTS, atom_names, chi_atoms, side_chain

_PROLINE_CB = 1.533, math.radians(103.3), math.radians(-119)  # the ring draws it towards N
_BRANCHED_CB = 1.543, math.radians(111.4), math.radians(-123)
_PLAIN_CB = 1.530, math.radians(110.5), math.radians(-122.5)


class _Template(NamedTuple):
    atoms: Floats  # slots x 3, in the residue's frame, with every chi at 0
    pivots: Floats  # chis x 3: a point on each chi's axis
    crosses: Floats  # chis x 3 x 3: a row vector times this is the axis' cross product with it
    turned: Floats  # chis x slots: 1 for each atom that the chi moves


@cache
def _template(letter: str) -> _Template:
    slot, atoms = atom_names(letter).index, np.zeros((SLOTS, 3))
    atoms[: len(RESIDUE)] = RESIDUE
    bond_to_cb = _PROLINE_CB if letter == "P" else _BRANCHED_CB if letter in "ITV" else _PLAIN_CB
    atoms[CB] = next_atom(atoms[C], atoms[N], atoms[CA], *bond_to_cb)
    last_chi = np.zeros(SLOTS, int)
    for atom in side_chain(letter):
        c, b, a = (slot(name) for name in atom.path)
        angles = math.radians(atom.angle), math.radians(atom.dihedral)
        atoms[slot(atom.name)] = next_atom(atoms[a], atoms[b], atoms[c], atom.bond, *angles)
        last_chi[slot(atom.name)] = atom.chi or last_chi[c]
    pivots, crosses = np.zeros((MOST_CHIS, 3)), np.zeros((MOST_CHIS, 3, 3))
    for chi, (_, start, end, _) in enumerate(chi_atoms(letter)):
        pivots[chi] = atoms[slot(end)]
        axis = pivots[chi] - atoms[slot(start)]
        crosses[chi] = np.cross(axis / np.linalg.norm(axis), np.eye(3))
    return _Template(atoms, pivots, crosses, (last_chi > np.arange(MOST_CHIS)[:, None]).astype(float))


class Molecule:
    """Atoms are L x slots x 3. An atom's place is its number once they are flattened: residue x slots + slot.

    Attributes
    ----------
    names
        L x slots, with "" for an empty slot. Glycine's CB has no name, but has its virtual position.
    bonded
        The residues that a peptide bond joins to the next.
    """

    def __init__(self, sequence: str, chain_lengths: Sequence[int], device: torch.device, side_chains: bool) -> None:
        self.sequence, self.chain_lengths, self.device = sequence, tuple(chain_lengths or [len(sequence)]), device
        self.letters = np.array(list(sequence))
        letters, kinds = np.unique(self.letters, return_inverse=True)
        self.names = np.array([atom_names(letter, side_chains) for letter in letters])[kinds]
        self.slots, self.has_side_chains = self.names.shape[1], side_chains
        is_last = np.isin(np.arange(1, len(sequence) + 1), np.cumsum(self.chain_lengths))
        self.bonded, self._is_last = np.flatnonzero(~is_last), torch.from_numpy(is_last[:, None]).to(device)
        if side_chains:
            parts = zip(*map(_template, letters), strict=True)
            self._local, self._pivots, self._crosses, self._turned = (self.tensor(np.array(x)[kinds]) for x in parts)
        else:
            self._local = self.tensor(np.tile(RESIDUE, (len(sequence), 1, 1)))

    def __len__(self) -> int:
        return len(self.sequence)

    def tensor(self, values: ArrayLike) -> Tensor:
        """Numbers as float32 on this molecule's device."""
        return torch.from_numpy(np.array(values, np.float32)).to(self.device)

    def atoms(self, frames: Tensor, chi: Tensor | None = None) -> Tensor:
        """The coordinates that L x 3 x 3 frames and L x 4 chi angles in radians give."""
        return with_oxygens(placed(self.local_atoms(chi), frames), self._is_last)

    def local_atoms(self, chi: Tensor | None) -> Tensor:
        """Each residue's atoms in its own frame. The outermost chi turns first, so that no axis has moved yet."""
        atoms = self._local
        if chi is not None:
            sine, cosine = chi.sin()[..., None, None], chi.cos()[..., None, None]
            turns = (sine * self._crosses + (1 - cosine) * (self._crosses @ self._crosses)).unbind(1)  # Rodrigues
            for level in reversed(range(MOST_CHIS)):
                moved = (atoms - self._pivots[:, level, None]) * self._turned[:, level, :, None]
                atoms = torch.baddbmm(atoms, moved, turns[level])
        return atoms

    def places(self, *columns: tuple[NDArray[np.intp], ArrayLike]) -> Tensor:
        """The places of K groups of atoms, one row for each column of K residues and their slot or slots."""
        rows = [residues * self.slots + np.asarray(slots) for residues, slots in columns]
        return torch.from_numpy(np.stack(rows).astype(np.int64)).to(self.device)

    def places_of(self, groups: Sequence[Sequence[Atom]]) -> Tensor:
        """The places of K equally large groups of named atoms, one column a group."""
        return torch.tensor([[self._place(atom) for atom in group] for group in groups]).T.contiguous().to(self.device)

    def _place(self, atom: Atom) -> int:
        names = [*BACKBONE, *self.names[atom.residue, len(BACKBONE) :].tolist()]
        if atom.name not in names:
            raise InputError(f"a restraint names atom {atom.name} of residue {atom.residue + 1}, which the model lacks")
        return atom.residue * self.slots + names.index(atom.name)
