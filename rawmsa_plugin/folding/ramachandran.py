"""Keep each residue's phi and psi out of the regions that real proteins avoid."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from rawmsa_hooks.scales import TORSION_BINS
from rawmsa_plugin.folding.frames import CA, C, N
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.networks.graphs.refiner import RAMACHANDRAN_CLASSES

_GENTLE, _STEEP, _STEEP_FROM = 0.5, 3.0, 4.5  # two weights, and the energy from which the second counts too


def ramachandran_classes(sequence: str) -> NDArray[np.intp]:
    """Each residue's place in `RAMACHANDRAN_CLASSES`."""
    letters, following = np.array(list(sequence)), np.array([*sequence[1:], ""])
    members = {
        "glycine": letters == "G",
        "proline": letters == "P",
        "before proline": following == "P",
        "isoleucine or valine": np.isin(letters, ["I", "V"]),
    }
    return np.select(list(members.values()), [RAMACHANDRAN_CLASSES.index(name) for name in members])


class Ramachandran:
    """A term on every residue that has both torsions. `energies` is classes x phi x psi."""

    def __init__(self, molecule: Molecule, energies: Tensor) -> None:
        inner = np.intersect1d(molecule.bonded, molecule.bonded + 1)
        phi = molecule.places((inner - 1, C), (inner, N), (inner, CA), (inner, C))
        psi = molecule.places((inner, N), (inner, CA), (inner, C), (inner + 1, N))
        self.places = torch.cat([phi, psi], 1)
        shaped = _GENTLE * energies + _STEEP * F.softplus(energies - _STEEP_FROM, beta=2)
        self.maps = F.pad(shaped[None], (2, 2, 2, 2), "circular")
        self.classes = molecule.tensor(ramachandran_classes(molecule.sequence)[inner]).long()[None]

    def __call__(self, values: Tensor) -> Tensor:
        phi, psi = (values / math.pi * TORSION_BINS / (TORSION_BINS + 4)).chunk(2)
        found = F.grid_sample(self.maps, torch.stack([psi, phi], -1)[None, None], "bicubic", align_corners=False)
        return found[0, :, 0].gather(0, self.classes).sum()
