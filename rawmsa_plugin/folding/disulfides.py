"""Choose the disulfides that a refined backbone supports, and close them."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks import Contacts
from rawmsa_hooks.chains import separation
from rawmsa_hooks.scales import DISTANCE_EDGES, Floats
from rawmsa_plugin.folding.frames import CB, placed
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.terms import Springs, Term
from rawmsa_plugin.structures.amino_acids import MOST_CHIS, atom_names
from rawmsa_plugin.structures.geometry import bond_angle, dihedral

Bridges = Sequence[tuple[int, int]]
SG = atom_names("C").index("SG")
_BOND, _ANGLE, _TWIST = 2.04, math.radians(104), math.radians(90)
_BRIDGED, _FARTHEST = 5.0, 7.0  # A between the CBs: in a disulfide, and in a model that can still close one
_LEAST_CHANCE = 0.3
_METAL_REACH, _MOTIF = 6.5, range(3, 6)  # A between CBs; how far apart two cysteines that hold a metal usually are
_TRIED_CHIS = np.radians(np.add.outer([-60, 180, 60], [-24, -12, 0, 12, 24]).ravel())
_BOND_STIFFNESS, _ANGLE_STIFFNESS, _TWIST_STIFFNESS = 0.3, 0.2, 0.005


def find_bridges(molecule: Molecule, atoms: Floats, contacts: Contacts) -> Bridges:
    """Pair the cysteines that are near in the model and predicted to be close enough, the surest first.

    A close CxxC beside a third cysteine, or beside two histidines, holds a metal, and none of them is bridged.
    """
    cysteines, histidines = (np.flatnonzero(molecule.letters == letter) for letter in "CH")
    to_cysteines, to_histidines = (
        np.linalg.norm(atoms[cysteines, None, CB] - atoms[others, CB], axis=-1) for others in (cysteines, histidines)
    )
    apart = separation(molecule.chain_lengths, cysteines[:, None], cysteines)
    near, taken = to_cysteines < _METAL_REACH, np.zeros(len(cysteines), bool)
    for first, second in np.argwhere(near & np.isin(apart, _MOTIF)):
        site = near[first] & near[second]
        if _holds_metal(site, apart, (to_histidines[[first, second]].max(0) < _METAL_REACH + 1).sum()):
            taken |= site
    if contacts.dist is None:
        chances = (
            contacts.contact[np.ix_(cysteines, cysteines)] * (_FARTHEST - to_cysteines) / (_FARTHEST - _BRIDGED) / 2
        )
    else:
        chances = contacts.dist[np.ix_(cysteines, cysteines)][..., 1:] @ (DISTANCE_EDGES[1:] <= _BRIDGED)
    likely = (to_cysteines < _FARTHEST) & (apart > 2) & (chances > _LEAST_CHANCE)
    bridges = []
    for pair in sorted(np.argwhere(np.triu(likely)).tolist(), key=lambda pair: -chances[*pair]):
        if not taken[pair].any():
            taken[pair] = True
            bridges.append((int(cysteines[pair[0]]), int(cysteines[pair[1]])))
    return sorted(bridges)


def _holds_metal(site: np.ndarray, apart: np.ndarray, histidines: int) -> bool:
    """Four ligands. Two disulfides can be as close, but then two of their cysteines are neighbours."""
    crowded = (apart[np.ix_(site, site)] == 1).any()
    return bool(site.sum() + min(histidines, 2) >= 4 and not crowded)


def closing_chis(molecule: Molecule, frames: Tensor, bridge: tuple[int, int], likeliest: Tensor) -> Tensor:
    """The chi1 of each of the two cysteines that comes nearest to a disulfide, and to their `likeliest` values."""
    tried = molecule.tensor(_TRIED_CHIS)
    copies = Molecule("C" * len(tried), (), molecule.device, side_chains=True)
    local = copies.local_atoms(tried[:, None].expand(-1, MOST_CHIS))
    one, other = (placed(local, frames[each].expand(len(tried), -1, -1)) for each in bridge)
    path = torch.broadcast_tensors(one[:, None, CB], one[:, None, SG], other[:, SG], other[:, CB])
    strain = 2 * ((path[1] - path[2]).norm(dim=-1) - _BOND).square() + (dihedral(*path).abs() - _TWIST).square()
    strain += 2 * (bond_angle(*path[:3]) - _ANGLE).square() + 2 * (bond_angle(*path[1:]) - _ANGLE).square()
    surprise = 1 - (tried - likeliest[:, None]).cos()
    best = int((strain + surprise[0, :, None] + surprise[1]).argmin())
    return tried[list(divmod(best, len(tried)))]


def bridge_terms(molecule: Molecule, bridges: Bridges) -> list[Term]:
    """The bond, its two angles and its twist, which may be of either hand."""
    first, second = np.array(bridges, int).reshape(-1, 2).T
    places = molecule.places((first, CB), (first, SG), (second, SG), (second, CB))
    return [
        Springs(places[1:3], _BOND, _BOND_STIFFNESS),
        Springs(torch.cat([places[:3], places[1:]], 1), _ANGLE, _ANGLE_STIFFNESS),
        _EitherHand(places),
    ]


class _EitherHand:
    def __init__(self, places: Tensor) -> None:
        self.places = places

    def __call__(self, values: Tensor) -> Tensor:
        return _TWIST_STIFFNESS * (values.abs() - _TWIST).square().sum()
