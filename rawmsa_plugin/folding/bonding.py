"""The terms that join rigid residues into a chain. Each is weighed as a bond's stretch in A is."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rawmsa_plugin.folding.frames import ANGLE_AT_C, ANGLE_AT_N, CA, CA_C, N_CA, PEPTIDE_BOND, C, N
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.terms import Springs, Term
from rawmsa_plugin.structures.amino_acids import atom_names

_LOOSE_TWIST, _TWIST, _BEND, _PROLINE_PLANE = 0.3, 0.08, 0.7, 0.1
USUAL_TWIST, _TWIST_PAST_LIMIT = math.radians(20), 0.5  # crystals seldom twist further, so it then costs much more
_CIS_TWIST = 4.0  # it must turn over a bond that was folded as trans
_ACROSS_CIS = 2.9  # A between the two CAs
_CIS_ANGLES = math.radians(119), math.radians(127)  # at C and at N


@dataclass(frozen=True)
class _Twist:
    """`weight` is positive for a trans bond and negative for a cis one."""

    places: Tensor
    weight: Tensor

    def __call__(self, values: Tensor) -> Tensor:
        return (self.weight.abs() + self.weight * values.cos()).sum()


def loose_peptides(molecule: Molecule, cis: NDArray[np.bool_] | None = None) -> list[Term]:
    """Peptide bonds by their distances and twists, which stay gentle while a tangled chain comes apart.

    `cis` has a value for each of `molecule.bonded`. By default all are trans.
    """
    own = molecule.bonded
    cis = np.zeros(len(own), bool) if cis is None else cis
    links = [
        (own, C, N, PEPTIDE_BOND),
        (own, CA, N, _third_side(CA_C, PEPTIDE_BOND, ANGLE_AT_C)),
        (own, C, CA, _third_side(N_CA, PEPTIDE_BOND, ANGLE_AT_N)),
        (own[cis], CA, CA, _ACROSS_CIS),
    ]
    places = torch.cat([molecule.places((each, first), (each + 1, second)) for each, first, second, _ in links], 1)
    lengths = molecule.tensor(np.concatenate([np.full(len(each), length) for each, _, _, length in links]))
    return [
        Springs(places, lengths, 1.0),
        _Twist(peptide_places(molecule), molecule.tensor(np.where(cis, -_CIS_TWIST, _LOOSE_TWIST))),
    ]


def firm_peptides(molecule: Molecule, cis: NDArray[np.bool_]) -> list[Term]:
    """Peptide bonds by their lengths, angles and twists, each about as stiff as crystal structures show."""
    places = peptide_places(molecule)
    angles = np.where(cis, np.array(_CIS_ANGLES)[:, None], [[ANGLE_AT_C], [ANGLE_AT_N]])
    planar = molecule.tensor(np.where(cis, 0, math.pi))
    terms: list[Term] = [
        Springs(places[1:3], PEPTIDE_BOND, 1.0),
        Springs(torch.cat([places[:3], places[1:]], 1), molecule.tensor(angles.ravel()), _BEND),
        Springs(places, planar, _TWIST),
        Springs(places, planar, _TWIST_PAST_LIMIT, torch.full_like(planar, USUAL_TWIST)),
    ]
    if molecule.has_side_chains:  # a proline's N lies in the plane of its three neighbours
        ring = molecule.bonded[molecule.letters[molecule.bonded + 1] == "P"] + 1
        plane = molecule.places((ring - 1, C), (ring, CA), (ring, N), (ring, atom_names("P").index("CD")))
        terms.append(Springs(plane, math.pi, _PROLINE_PLANE))
    return terms


def _third_side(a: float, b: float, angle: float) -> float:
    return math.sqrt(a * a + b * b - 2 * a * b * math.cos(angle))


def peptide_places(molecule: Molecule) -> Tensor:
    """CA, C, N and CA of each peptide bond."""
    own = molecule.bonded
    return molecule.places((own, CA), (own, C), (own + 1, N), (own + 1, CA))
