"""Teach the `refiner` network how the folder's models differ from the true structures."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_hooks.scales import TORSION_BINS, Floats
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.folding.frames import CA, C, N, O
from rawmsa_plugin.folding.ramachandran import ramachandran_classes
from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.networks.graphs.geometry import NEIGHBOURS, SPANS, Graph, of_neighbours, residue_axes, span_lengths
from rawmsa_plugin.networks.graphs.refiner import (
    MOST_ALIGNED_ERROR,
    RAMACHANDRAN_CLASSES,
    Corrections,
    Evidence,
    RefinerNetwork,
)
from rawmsa_plugin.structures.geometry import backbone_torsions, dihedral
from rawmsa_plugin.structures.lddt import REACH, preserved_distances
from rawmsa_plugin.training.folded_examples import Example, example_of, usable
from rawmsa_plugin.training.recipe import Recipe

_BONDED = 3.5, 2.6  # the longest N-O and H-O of a hydrogen bond, in A
_WEIGHTS = {"trace": 12.0, "spans": 3.0, "hydrogen_bond": 2.0, "cis": 1.0, "lddt": 1.0, "aligned_error": 0.05}
_BLURS = {0.6: 1.0, 2.0: 1e-2, 6.0: 1e-3}  # in bins, and their weights: the wide ones give empty regions a slope


class RefinerBatch(NamedTuple):
    """Joined examples, the length of each, and the resistances of the first."""

    graph: Graph
    evidence: Evidence
    resistances: Tensor
    native: Tensor
    lengths: Tensor


class RefinerCourse:
    """Learns from the deepest chain of each cluster that is whole and at most `sampling.crops[0]` residues long.

    Their examples are made once, and kept in the run's folder.
    """

    def __init__(
        self, network: RefinerNetwork, recipe: Recipe, train: Sequence[Chain], valid: Sequence[Chain], folder: Path
    ) -> None:
        self.network, self.count = network, recipe.sampling.batches[0]
        network.ramachandran.copy_(torch.from_numpy(ramachandran_energies(train)))
        chosen = [usable(chains, recipe.sampling.crops[0]) for chains in (train, valid)]
        if not all(chosen):
            raise InputError(
                f"the refiner needs whole chains of {NEIGHBOURS + 1} to {recipe.sampling.crops[0]} residues"
            )
        self.train, self.valid = (
            [_as_batch(example_of(chain, folder / "examples", network.device)) for chain in chains] for chains in chosen
        )
        self._validated: list[tuple[Tensor, Tensor]] = []

    def draw(self, rng: np.random.Generator) -> RefinerBatch:
        chosen = [self.train[each] for each in rng.integers(len(self.train), size=self.count)]
        graphs, evidence, resistances, natives, lengths = zip(*chosen, strict=True)
        joined = Evidence._make(map(torch.cat, zip(*evidence, strict=True)))
        return RefinerBatch(Graph.joined(graphs), joined, resistances[0], torch.cat(natives), torch.cat(lengths))

    def validation(self) -> Iterator[RefinerBatch]:
        self._validated = []
        return iter(self.valid)

    def loss(self, forward: nn.Module, batch: RefinerBatch) -> Tensor:
        found: Corrections = forward(batch.graph, batch.evidence)
        with torch.autocast(batch.native.device.type, enabled=False):
            losses = self._losses(found, batch)
        return torch.stack([_WEIGHTS[name] * each for name, each in losses.items()]).sum()

    def _losses(self, found: Corrections, batch: RefinerBatch) -> dict[str, Tensor]:
        native, neighbours, first = batch.native, batch.graph.neighbours, slice(len(batch.resistances))
        chains = list(zip(*(each.split(batch.lengths.tolist()) for each in (found.atoms, native)), strict=True))
        lddt = torch.cat([_lddt(*each) for each in chains])
        if not torch.is_grad_enabled():
            self._validated.append((found.lddt, lddt))
        omega = dihedral(native[:, CA].roll(1, 0), native[:, C].roll(1, 0), native[:, N], native[:, CA])
        can_be_cis = (batch.graph.tokens == LETTERS.index("P")) & backbone_torsions(native[:, :3])[0].isfinite()
        model = batch.graph.atoms[first]
        distances = torch.cdist(model[:, CA], model[:, CA])
        expected = self.network.aligned_error(found.lddt[first].detach().sigmoid(), distances, batch.resistances)
        return {
            "trace": torch.stack([_trace_misfit(*each) for each in chains]).mean(),
            "spans": _misfit(span_lengths(found.atoms, neighbours) - span_lengths(native, neighbours)).mean(),
            "hydrogen_bond": F.binary_cross_entropy_with_logits(found.hydrogen_bond, _hydrogen_bonds(batch).float()),
            "cis": F.binary_cross_entropy_with_logits(
                found.cis, (omega.abs() < math.pi / 2).float(), can_be_cis.float()
            ),
            "lddt": F.binary_cross_entropy_with_logits(found.lddt, lddt),
            "aligned_error": (_aligned_errors(model, native[first]) / expected + expected.log()).mean(),
        }

    def calibrated(self) -> Any:
        logits, lddt = map(torch.cat, zip(*self._validated, strict=True))
        offset = (lddt.mean() - logits.sigmoid().mean()) / (logits.sigmoid() * (-logits).sigmoid()).mean()
        return replace(self.network.config, lddt_offset=round(offset.item(), 3))


def ramachandran_energies(chains: Sequence[Chain]) -> Floats:
    """For each class of residue, minus the log of the smoothed counts of phi and psi, from 0 at their peak."""
    counts = np.ones((len(RAMACHANDRAN_CLASSES), TORSION_BINS, TORSION_BINS)) * 1e-6
    for chain in chains:
        torsions = torch.stack(backbone_torsions(torch.tensor(chain.backbone))).numpy()
        known = np.isfinite(torsions).all(0)
        bins = ((torsions[:, known] / math.tau + 0.5) * TORSION_BINS).astype(int) % TORSION_BINS
        np.add.at(counts, (ramachandran_classes(chain.alignment.sequence)[known], *bins), 1)
    smoothed = sum(weight * gaussian_filter(counts, (0, blur, blur), mode="wrap") for blur, weight in _BLURS.items())
    return -np.log(smoothed / np.max(smoothed, (1, 2), keepdims=True))


def _as_batch(example: Example) -> RefinerBatch:
    return RefinerBatch(*example, torch.tensor([len(example.native)]))


def _misfit(errors: Tensor) -> Tensor:
    """A smooth form of what lDDT takes off for an error in a distance."""
    squared = errors.square()
    return squared / (squared + 0.3) + squared / (squared + 4)


def _trace_misfit(model: Tensor, native: Tensor) -> Tensor:
    """Over the CAs that are near in either structure. With the native's alone, it would pay to shrink the model."""
    own, true = (torch.cdist(each[:, CA] - each[0, CA], each[:, CA] - each[0, CA]) for each in (model, native))
    near = (torch.minimum(own, true) < REACH).fill_diagonal_(False)
    return (near * _misfit(own - true)).sum() / near.sum()


def _lddt(model: Tensor, native: Tensor) -> Tensor:
    kept, counted = preserved_distances(model[:, CA].detach(), native[:, CA])
    return kept / counted.clamp(min=1)


def _hydrogen_bonds(batch: RefinerBatch) -> Tensor:
    """L x K: whether each residue's amide gives a hydrogen bond to its neighbour's carbonyl."""
    native, neighbours = batch.native, batch.graph.neighbours
    carbonyl = F.normalize(native[:, C] - native[:, O], dim=-1).roll(1, 0)
    to_hydrogen = (of_neighbours(native[:, O], neighbours) - (native[:, N] + carbonyl)[:, None]).norm(dim=-1)
    close = (span_lengths(native, neighbours)[..., SPANS.index((N, O))] < _BONDED[0]) & (to_hydrogen < _BONDED[1])
    return close & (batch.graph.offsets.abs() > 2) & (batch.graph.tokens != LETTERS.index("P"))[:, None]


def _aligned_errors(model: Tensor, native: Tensor) -> Tensor:
    own, true = ((atoms[:, CA] - atoms[:, None, CA]) @ residue_axes(atoms).mT for atoms in (model, native))
    return (own - true).norm(dim=-1).clamp(0.2, MOST_ALIGNED_ERROR)
