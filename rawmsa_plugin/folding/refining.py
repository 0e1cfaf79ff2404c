"""Ask the `refiner` network how a folded backbone errs, and turn its answer into terms of the energy."""

import math
from dataclasses import dataclass
from typing import Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rawmsa_hooks import Prediction
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.folding.evidence import evidence_of, graph_of
from rawmsa_plugin.folding.frames import CA, CB, C, N, O
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.ramachandran import Ramachandran
from rawmsa_plugin.folding.terms import Term, Wells
from rawmsa_plugin.networks.graphs.refiner import RefinerNetwork
from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.providers.models import Weights

REFINER = Weights(SHIPPED / "refiner.safetensors")
_RESTRAINED_SPANS = ((CA, CA), (CB, CB), (N, O), (CB, O))
_DISTANCE_WEIGHT, _HYDROGEN_BOND_WEIGHT = 0.4, 4.0
_SPREAD = 3.0  # A: how loosely a distance is held, times what its residues' lDDT lacks
_POSSIBLE_BOND, _LIKELY_CIS, _TURNING_SHARE = 0.25, 0.45, 0.1
_BOND_LENGTH = 2.93, 0.12  # from N to O: the mean and the spread, in A
_AT_DONOR, _AT_ACCEPTOR = (math.radians(119), math.radians(9)), (math.radians(155), math.radians(15))


@dataclass(frozen=True)
class Refinement:
    """What the network expects of the true structure. The fields are those of `Corrections`, as probabilities."""

    network: RefinerNetwork
    neighbours: NDArray[np.intp]
    atoms: Floats
    hydrogen_bond: Floats
    cis: Floats
    lddt: Floats

    @classmethod
    def of(cls, atoms: Tensor, prediction: Prediction) -> Self:
        """Judge L x 5 x 3 atoms."""
        network, graph = cast(RefinerNetwork, REFINER.on(str(atoms.device))), graph_of(atoms, prediction)
        with torch.no_grad():
            found = network(graph, evidence_of(graph, prediction))
        odds = found.hydrogen_bond, found.cis, found.lddt + network.config.lddt_offset
        arrays = graph.neighbours, found.atoms, *(each.sigmoid() for each in odds)
        return cls(network, *(each.cpu().numpy() for each in arrays))

    def cis_bonds(self, molecule: Molecule) -> NDArray[np.bool_]:
        """For each of `molecule.bonded`, whether the bond to the next residue is likely cis."""
        following = molecule.bonded + 1
        return (molecule.letters[following] == "P") & (self.cis[following] > _LIKELY_CIS)

    def terms(self, molecule: Molecule) -> list[Term]:
        """The corrected distances, the likely hydrogen bonds, and the allowed torsions."""
        return [
            self._distances(molecule),
            *self._hydrogen_bonds(molecule),
            Ramachandran(molecule, self.network.ramachandran),
        ]

    def _distances(self, molecule: Molecule) -> Wells:
        own, neighbour, span = np.indices((*self.neighbours.shape, len(_RESTRAINED_SPANS))).reshape(3, -1)
        first_slots, second_slots = np.array(_RESTRAINED_SPANS)[span].T
        ends = (own, first_slots), (self.neighbours[own, neighbour], second_slots)
        target = np.linalg.norm(self.atoms[ends[0]] - self.atoms[ends[1]], axis=1)
        spread = _SPREAD * (1.05 - np.minimum(self.lddt[own], self.lddt[ends[1][0]]))
        before = molecule.bonded[self.cis_bonds(molecule)]
        turning = np.isin(np.arange(len(molecule)), np.r_[before, before + 1])  # they were folded as trans
        weight = _DISTANCE_WEIGHT * np.where(turning[own] | turning[ends[1][0]], _TURNING_SHARE, 1)
        return Wells(molecule.places(*ends), *map(molecule.tensor, (target, spread, weight)))

    def _hydrogen_bonds(self, molecule: Molecule) -> list[Wells]:
        has_amide = np.isin(np.arange(len(molecule)), molecule.bonded + 1) & (molecule.letters != "P")
        donor, neighbour = np.nonzero((self.hydrogen_bond > _POSSIBLE_BOND) & has_amide[:, None])
        acceptor = self.neighbours[donor, neighbour]
        weight = molecule.tensor(_HYDROGEN_BOND_WEIGHT * self.hydrogen_bond[donor, neighbour] ** 2)
        nitrogen, oxygen = (donor, N), (acceptor, O)
        return [
            Wells(molecule.places(nitrogen, oxygen), *_BOND_LENGTH, weight),
            Wells(molecule.places((donor, CA), nitrogen, oxygen), *_AT_DONOR, weight / 2),
            Wells(molecule.places((donor - 1, C), nitrogen, oxygen), *_AT_DONOR, weight / 2),
            Wells(molecule.places(nitrogen, oxygen, (acceptor, C)), *_AT_ACCEPTOR, weight / 2),
        ]
