"""Draw padded batches of cropped chains."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks.scales import SS8_STATES
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.msa.tokens import PAD, tokenize
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.training.recipe import Sampling
from rawmsa_plugin.training.stretches import LOOSE, add_stretches, uncover_an_end

IGNORE = -100
_CLASS_OF_STATE = {state: index for index, state in enumerate(SS8_STATES)} | {LOOSE: SS8_STATES.index("C")}
_EXTENDED, _UNCOVERED = 0.3, 0.3  # shares of chains that get loose stretches, and an end without hits
_LEAST_ROOM = 0.2  # of a crop, for added stretches
_ROW_STEP = 128  # with fixed shapes, depths are rounded up to this so that few shapes are compiled


class Batch(NamedTuple):
    """Tokens (B N L), backbones (B L 3 3, NaN where unknown), and B x L labels.

    `ss8` is IGNORE where unknown, and coil where `loose` marks an added residue.
    """

    tokens: Tensor
    backbone: Tensor
    ss8: Tensor
    rsa: Tensor
    loose: Tensor

    def to(self, device: torch.device) -> "Batch":
        """Return this batch on `device`."""
        return Batch(*(x.to(device, non_blocking=True) for x in self))


def collate(chains: Sequence[Chain], rows: int = 0, columns: int = 0) -> Batch:
    """Pad the chains to one shape that is at least `rows` x `columns`."""
    rows, columns = np.max([(rows, columns), *(chain.alignment.letters.shape for chain in chains)], axis=0)
    tokens = np.full((len(chains), rows, columns), PAD, np.uint8)
    backbone = np.full((len(chains), columns, 3, 3), np.nan, np.float32)
    ss8, rsa = np.full((len(chains), columns), IGNORE), np.zeros((len(chains), columns), np.float32)
    loose = np.zeros((len(chains), columns), bool)
    for place, chain in enumerate(chains):
        depth, length = chain.alignment.letters.shape
        tokens[place, :depth, :length] = tokenize(chain.alignment.letters)
        backbone[place, :length], rsa[place, :length] = chain.backbone, chain.rsa
        ss8[place, :length] = [_CLASS_OF_STATE.get(state, IGNORE) for state in chain.ss8]
        loose[place, :length] = [state == LOOSE for state in chain.ss8]
    return Batch(*map(torch.from_numpy, (tokens, backbone, ss8, rsa, loose)))


class Sampler:
    """Draws chains of like length together. Members of large clusters, and shallow alignments, come up less often.

    For a network that finds loose residues, some chains are given them.
    """

    def __init__(self, chains: Sequence[Chain], sampling: Sampling, network: Network, fixed_shapes: bool) -> None:
        self.chains, self.sampling, self.fixed_shapes = chains, sampling, fixed_shapes
        self.max_rows, self.loose = min(network.max_rows, sampling.max_rows), network.finds_loose
        sizes = Counter(chain.cluster for chain in chains)
        weights = np.array([sizes[chain.cluster] ** -0.5 * np.log(8 + chain.alignment.depth) for chain in chains])
        crop_of = np.searchsorted(sampling.crops[:-1], [chain.alignment.length for chain in chains])
        self.weights = weights * (crop_of == np.arange(len(sampling.crops))[:, None])  # crops x chains
        self.crop_odds = self.weights.sum(1) / sampling.batches

    def draw(self, rng: np.random.Generator) -> Batch:
        """Return the batch that `rng` decides."""
        which = rng.choice(len(self.crop_odds), p=self.crop_odds / self.crop_odds.sum())
        crop, count = self.sampling.crops[which], self.sampling.batches[which]
        extended = rng.binomial(count, _EXTENDED) if self.loose else 0
        chains = [self._crop(chain, crop, rng) for chain in self._choose(which, count - extended, rng)]
        shorter = which - 1 if which and self.crop_odds[which - 1] else which  # chains that leave room in the crop
        for chain in self._choose(shorter, extended, rng):
            chain = self._crop(chain, crop - int(_LEAST_ROOM * crop), rng)
            chains.append(add_stretches(chain, crop - chain.alignment.length, rng))
        if not self.fixed_shapes:
            return collate(chains)
        return collate(chains, -(-max(chain.alignment.depth for chain in chains) // _ROW_STEP) * _ROW_STEP, crop)

    def _choose(self, which: int, count: int, rng: np.random.Generator) -> list[Chain]:
        weights = self.weights[which]
        return [self.chains[index] for index in rng.choice(len(self.chains), count, p=weights / weights.sum())]

    def _crop(self, chain: Chain, crop: int, rng: np.random.Generator) -> Chain:
        start = int(rng.integers(max(chain.alignment.length - crop, 0) + 1))
        span = slice(start, start + crop)
        letters = chain.alignment.letters[:, span]
        if rng.random() < self.sampling.subsample:
            depth = min(len(letters), self.max_rows)
            keep = int(depth * rng.uniform(0.6, 1.1) if rng.random() < 0.7 else depth ** rng.random())
            letters = letters[np.r_[0, 1 + np.sort(rng.permutation(len(letters) - 1)[: max(keep - 1, 0)])]]
        if rng.random() < self.sampling.unrelated:
            other = self.chains[int(rng.integers(len(self.chains)))].alignment.letters
            count = int(len(letters) * rng.uniform(0, 2)) + 5
            letters = np.concatenate([letters, np.resize(other, (count, letters.shape[1]))])
        if self.loose and rng.random() < _UNCOVERED:
            letters = uncover_an_end(letters, rng)
        return chain.cut(letters[: self.max_rows], span)
