"""Find the atoms that are near enough to collide in the next few steps, without leaving the device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rawmsa_plugin.folding.frames import CA, CB, C, N, O
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.terms import Floors

_BACKBONE_RADII = (1.5, 2.0, 1.7, 1.9, 1.3)  # they stand in for side chains too; N and O can form a hydrogen bond
_RADII = {"C": 1.72, "N": 1.45, "O": 1.35, "S": 1.75, "": -np.inf}
_SHARE_AT_FOUR_BONDS = 0.88  # such atoms come closer than others
_MARGIN = 1.2  # A
_GREEK_PLACES = "ABGDEZH"  # the second letter of an atom's name tells how many bonds it is from CA


def radii_of(molecule: Molecule) -> np.ndarray:
    """L x slots radii in A, with minus infinity for an empty slot."""
    if not molecule.has_side_chains:
        return np.where(molecule.names == "", -np.inf, _BACKBONE_RADII)
    return np.vectorize(_RADII.__getitem__, otypes=[float])(molecule.names.astype("U1"))


class Repulsion:
    """`bridges` holds pairs of cysteines i < j whose sulphurs are bonded."""

    def __init__(self, molecule: Molecule, bridges: Sequence[tuple[int, int]] = ()) -> None:
        self.slots, self.radii = molecule.slots, molecule.tensor(radii_of(molecule))
        residues = np.arange(len(molecule))
        partners = np.stack(
            [residues, np.where(np.isin(residues, molecule.bonded), residues + 1, -1), residues * 0 - 1]
        )
        for first, second in bridges:
            partners[2, first] = second
        self.partners, self.shares = molecule.tensor(partners).long(), molecule.tensor(_shares(molecule))

    def near(self, atoms: Tensor) -> Floors:
        """The term for the atoms that are now within a margin of touching."""
        atoms, present = atoms.detach(), self.radii.isfinite()
        centres = (atoms * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        extents = ((atoms - centres[:, None]).norm(dim=-1) + self.radii).amax(1)
        i, j = (torch.cdist(centres, centres) < extents + extents[:, None]).triu_().nonzero().T
        floors = self.radii[i, :, None] + self.radii[j, None]
        relation, pair = (self.partners[:, i] == j).nonzero().T
        floors[pair] *= self.shares[relation, i[pair]]
        gaps = torch.cdist(atoms[i] - centres[i, None], atoms[j] - centres[i, None], 2, "use_mm_for_euclid_dist")
        pair, first, second = (gaps < floors + _MARGIN).nonzero().T
        places = torch.stack([i[pair] * self.slots + first, j[pair] * self.slots + second])
        return Floors(places, floors[pair, first, second])


def _shares(molecule: Molecule) -> np.ndarray:
    """How much of their radii the atoms of bonded residues keep; NaN leaves a pair out.

    It is 3 x L x slots x slots: within each residue, towards the next one, and towards a bridged cysteine.
    """
    shape = len(molecule), molecule.slots, molecule.slots
    if not molecule.has_side_chains:
        return np.full((3, *shape), np.nan)
    from_ca = np.vectorize(lambda name: _GREEK_PLACES.index(name[1]) if len(name) > 1 else 1)(molecule.names)
    from_ca[:, O] = 2
    from_n, from_c = from_ca + 1, from_ca + 1
    from_n[:, N], from_c[:, C], from_c[:, O] = 0, 0, 1
    is_proline = molecule.letters == "P"
    from_n[is_proline, O + 1 : O + 3] = 2, 1  # CG and CD, the short way round the ring
    slots = np.arange(molecule.slots)
    is_backbone_to_side = np.isin(slots, [N, C, O])[:, None] & (slots > O)
    within = (from_ca[:, :, None] + from_ca[:, None]) * is_backbone_to_side * ~is_proline[:, None, None]
    to_next = from_c[:, :, None] + 1 + np.roll(from_n, -1, 0)[:, None]
    from_sulphur = np.select([slots > O, slots == CB, slots == CA], [0, 1, 2], 3)
    bonds = np.stack([within, to_next, np.broadcast_to(from_sulphur[:, None] + 1 + from_sulphur, shape)])
    return np.select([bonds <= 3, bonds == 4], [np.nan, _SHARE_AT_FOUR_BONDS], 1)
