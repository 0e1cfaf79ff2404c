"""Give each side chain the rotamer that the `rotamers` network favours and that its neighbours leave room for."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree
from scipy.special import softmax
from torch import Tensor

from rawmsa_hooks.scales import Floats
from rawmsa_plugin.folding.disulfides import Bridges, closing_chis
from rawmsa_plugin.folding.frames import placed
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.repulsion import radii_of
from rawmsa_plugin.networks.graphs.geometry import Graph
from rawmsa_plugin.networks.graphs.rotamers import RotamerNetwork, Rotamers
from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.providers.models import Weights
from rawmsa_plugin.structures.amino_acids import BACKBONE

ROTAMERS = Weights(SHIPPED / "rotamers.safetensors")
_CANDIDATES, _LEAST_CHANCE = 16, 1e-3
_GIVE, _CLASH_COST = 1.2, 0.3  # A that the backbone will give way; kT for each A^2 of overlap beyond that
_SAME_WELL = 0.75  # the cosine between two angles
_TEMPERATURES = np.geomspace(1.5, 0.1, 40)


class Packer:
    """The likeliest rotamers of one backbone, and how badly each two collide.

    The network's opinions on several `graphs` of the backbone are averaged. The last has these `frames`.
    A folded backbone is off by an angstrom or so, and only a deep overlap on it speaks against a rotamer.
    """

    def __init__(self, molecule: Molecule, frames: Tensor, graphs: Sequence[Graph], bridges: Bridges) -> None:
        with torch.no_grad():
            opinions = map(cast(RotamerNetwork, ROTAMERS.on(str(molecule.device))), graphs)
            found = Rotamers._make(torch.stack(each).mean(0) for each in zip(*opinions, strict=True))
        log_probability, best = found.log_probability.topk(_CANDIDATES)
        self.chi = found.chi.take_along_dim(best[..., None], 1)  # L x candidates x 4
        self.own = -_credited(log_probability, self.chi[..., 0]).cpu().numpy().astype(float)
        self.own[self.own > self.own.min(1, keepdims=True) - np.log(_LEAST_CHANCE)] = np.inf
        for bridge in bridges:
            self.chi[list(bridge), 0, 0] = closing_chis(molecule, frames, bridge, self.chi[list(bridge), 0, 0])
            self.own[list(bridge), 1:] = np.inf
        self.clashes = self._collisions(molecule, frames, graphs[-1].atoms.cpu().numpy())

    def pack(self) -> Tensor:
        """L x 4 chi angles, by annealing a mean field (Koehl and Delarue, 1994)."""
        chances = softmax(-self.own, 1)
        for temperature in _TEMPERATURES:
            field = (self.clashes @ np.append(chances, 1))[:-1].reshape(chances.shape)
            chances = (chances + softmax(-(self.own + _CLASH_COST * field) / temperature, 1)) / 2
        self.chosen = chances.argmax(1)
        return self.chi[torch.arange(len(chances)), torch.from_numpy(self.chosen)]

    def forbid(self, residues: np.ndarray) -> None:
        """Rule out the rotamers that these residues were last given, where they have another."""
        residues = residues[np.isfinite(self.own[residues]).sum(1) > 1]
        self.own[residues, self.chosen[residues]] = np.inf

    def _collisions(self, molecule: Molecule, frames: Tensor, backbone: Floats) -> csr_array:
        """Squared overlaps between every two candidates. The last row and column stand for the backbone."""
        residues, candidates = np.nonzero(np.isfinite(self.own))
        copies = Molecule("".join(molecule.letters[residues]), (), molecule.device, side_chains=True)
        rows, columns = torch.from_numpy(residues), torch.from_numpy(candidates)
        atoms = placed(copies.local_atoms(self.chi[rows, columns]), frames[rows]).cpu().numpy()
        radii, side = radii_of(molecule), slice(len(BACKBONE), None)
        copy, slot = np.nonzero(np.isfinite(radii[residues, side]))
        residue, backbone_slot = np.nonzero(np.isfinite(radii[:, : side.start]))
        points = np.concatenate([atoms[:, side][copy, slot], backbone[residue, backbone_slot]])
        sizes = np.append(radii[residues, side][copy, slot], radii[residue, backbone_slot])
        sites = np.append(residues[copy], residue)
        owners = np.append((residues * _CANDIDATES + candidates)[copy], np.full(len(residue), self.own.size))
        a, b = KDTree(points).query_pairs(2 * sizes.max() - _GIVE, output_type="ndarray").T
        with_backbone = owners[b] == self.own.size
        counted = np.abs(sites[a] - sites[b]) > with_backbone  # the network knows the nearest backbone best
        a, b = a[counted], b[counted]
        overlaps = (sizes[a] + sizes[b] - _GIVE - np.linalg.norm(points[a] - points[b], axis=1)).clip(min=0) ** 2
        upper = coo_array((overlaps, (owners[a], owners[b])), (self.own.size + 1,) * 2).tocsr()
        return upper + upper.T


def _credited(log_probability: Tensor, chi1: Tensor) -> Tensor:
    """Give the best rotamer of each chi1 the chance of that chi1, which many rotamers may share thinly."""
    alike = log_probability[:, None].where((chi1[:, None] - chi1[..., None]).cos() > _SAME_WELL, -torch.inf)
    return (log_probability + alike.logsumexp(-1) - alike.amax(-1)).nan_to_num(-torch.inf, neginf=-torch.inf)
