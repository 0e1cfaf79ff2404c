"""Teach the `rotamers` network to place side chains on backbones that are not quite right."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.folding.frames import ideal_atoms
from rawmsa_plugin.msa.tokens import GAP, tokenize
from rawmsa_plugin.networks.graphs.geometry import NEIGHBOURS, Graph
from rawmsa_plugin.networks.graphs.rotamers import RotamerNetwork
from rawmsa_plugin.training.courses import moved
from rawmsa_plugin.training.folded_examples import cache_file, example_of, usable
from rawmsa_plugin.training.recipe import Recipe

_MOST_SHIFT, _TURN_AN_ANGSTROM = 0.6, 0.2  # A along each axis; radians
_SHIFT_LENGTH, _TURN_LENGTH = 2.5, 0.7  # residues over which each is smoothed
_ANGLE_WEIGHT = 2.0
_TAUGHT_ROTAMERS, _FOLDED_A_CHAIN = 24, 3
_HIDDEN_SHARE = 0.15  # of residues lose their kind, so that no chain can be learnt by heart


class RotamerBatch(NamedTuple):
    """A graph, and its L x 4 true chi angles in radians."""

    graph: Graph
    chi: Tensor


class _Taught(NamedTuple):
    """A folded model, and the true backbone's likeliest rotamers: L x R log probabilities and L x R x 4 radians."""

    graph: Graph
    log_probability: Tensor
    chi: Tensor


class RotamerCourse:
    """A batch is `sampling.batches[0]` chains with chi angles, shaken, and cut to `sampling.crops[0]` residues.

    Chains without chi angles are predicted and folded, and most of each batch is then these. Their labels are
    what the starting weights make of the true backbone. From them the network learns how the folder errs.
    """

    def __init__(
        self, network: RotamerNetwork, recipe: Recipe, train: Sequence[Chain], valid: Sequence[Chain], folder: Path
    ) -> None:
        self.network, self.crop, self.count = network, recipe.sampling.crops[0], recipe.sampling.batches[0]
        self.train, self.valid = (
            [each for each in chains if each.chi is not None and len(each.chi) > NEIGHBOURS]
            for chains in (train, valid)
        )
        if not (self.train and self.valid):
            raise InputError(f"the rotamers need chains of over {NEIGHBOURS} residues with chi angles")
        self.odds = np.array([chain.alignment.length for chain in self.train], float)
        self.taught, self.taught_valid = (
            [self._teach(chain, folder) for chain in usable([each for each in chains if each.chi is None], self.crop)]
            for chains in (train, valid)
        )

    def _teach(self, chain: Chain, folder: Path) -> _Taught:
        """The labels are kept, since a resumed run no longer has the starting weights."""
        example, path = (
            example_of(chain, folder / "examples", self.network.device),
            cache_file(chain.id, folder / "labels"),
        )
        if not path.exists():
            with torch.no_grad():
                found = self.network.eval()(moved(Graph.of(example.native, example.graph.tokens), self.network.device))
            log_probability, best = found.log_probability.cpu().topk(_TAUGHT_ROTAMERS)
            labels = {"log_probability": log_probability, "chi": found.chi.cpu().take_along_dim(best[..., None], 1)}
            write_whole(path, safetensors.torch.save(labels))
        return _Taught(example.graph, **safetensors.torch.load(path.read_bytes()))

    def draw(self, rng: np.random.Generator) -> RotamerBatch:
        folded = rng.integers(len(self.taught), size=_FOLDED_A_CHAIN * self.count) if self.taught else ()
        chosen = rng.choice(len(self.train), self.count, p=self.odds / self.odds.sum())
        examples = [_example(self.train[each], self.crop, _HIDDEN_SHARE, rng) for each in chosen]
        graphs, angles = zip(*examples, *(_drawn(self.taught[each], rng) for each in folded), strict=True)
        return RotamerBatch(Graph.joined(graphs), torch.cat(angles))

    def validation(self) -> Iterator[RotamerBatch]:
        if self.taught_valid:
            return (_drawn(each, np.random.default_rng(0)) for each in self.taught_valid)
        return (_example(chain, chain.alignment.length, 0, np.random.default_rng(0)) for chain in self.valid)

    def loss(self, forward: nn.Module, batch: RotamerBatch) -> Tensor:
        """Cross-entropy of the nearest rotamer, or of all that fit if outer chis are absent; and its angles' error."""
        found, kinds, network = forward(batch.graph), batch.graph.tokens, self.network
        misfit = network.deviations(kinds, network.wells[kinds], batch.chi).square().sum(-1)
        misfit = misfit.masked_fill(network.families[kinds] < 0, torch.inf)
        fits = misfit <= misfit.amin(1, keepdim=True) + 1e-4
        surprise = -found.log_probability.masked_fill(~fits, -torch.inf).logsumexp(1)
        errors = (network.deviations(kinds, found.chi, batch.chi).square() + 0.01).sqrt().sum(-1)
        return (surprise + _ANGLE_WEIGHT * (errors * fits).sum(1) / fits.sum(1)).mean()

    def calibrated(self) -> Any:
        return self.network.config


def _drawn(taught: _Taught, rng: np.random.Generator) -> RotamerBatch:
    """Draw each residue's rotamer by its probability."""
    chosen = (taught.log_probability + torch.from_numpy(rng.gumbel(size=taught.log_probability.shape))).argmax(1)
    return RotamerBatch(taught.graph, taught.chi[torch.arange(len(chosen)), chosen])


def _example(chain: Chain, crop: int, hidden_share: float, rng: np.random.Generator) -> RotamerBatch:
    assert chain.chi is not None
    backbone, ca = chain.backbone, chain.backbone[:, 1]
    kept = np.sort(np.argsort(np.linalg.norm(ca - ca[rng.integers(len(ca))], axis=1))[:crop])
    size = rng.uniform(0, _MOST_SHIFT)
    turns = Rotation.from_rotvec(_TURN_AN_ANGSTROM * size * _smooth_noise(len(ca), _TURN_LENGTH, rng)).as_matrix()
    shaken = (backbone - ca[:, None]) @ turns + (ca + size * _smooth_noise(len(ca), _SHIFT_LENGTH, rng))[:, None]
    atoms = ideal_atoms(torch.from_numpy(shaken.astype(np.float32)))
    hidden = rng.random(len(ca)) < hidden_share
    tokens, chi = (
        np.where(hidden, GAP, tokenize(chain.alignment.letters[0])),
        np.where(hidden[:, None], np.nan, chain.chi),
    )
    graph = Graph.of(atoms[kept], torch.from_numpy(tokens[kept]))
    places = torch.from_numpy(kept)
    graph = graph._replace(offsets=places[graph.neighbours] - places[:, None])
    return RotamerBatch(graph, torch.from_numpy(np.radians(chi[kept])))


def _smooth_noise(length: int, smoothing: float, rng: np.random.Generator) -> Floats:
    noise = gaussian_filter1d(rng.normal(size=(length, 3)), smoothing, axis=0)
    return noise / noise.std()
