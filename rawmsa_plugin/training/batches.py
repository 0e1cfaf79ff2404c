"""Draw padded batches of cropped chains."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks.features import SS8_STATES
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.tokens import PAD, Tokens, tokenize
from rawmsa_plugin.training.recipe import Sampling

IGNORE = -100
_ROW_STEP = 128  # with fixed shapes, depths are rounded up to this so that few shapes are compiled


class Batch(NamedTuple):
    """Tokens (B N L), backbones (B L 3 3, NaN where unknown), DSSP states (B L, IGNORE where unknown) and RSA (B L)."""

    tokens: Tensor
    backbone: Tensor
    ss8: Tensor
    rsa: Tensor

    def to(self, device: torch.device) -> "Batch":
        """Return this batch on `device`."""
        return Batch(*(x.to(device, non_blocking=True) for x in self))


def collate(crops: Sequence[tuple[Chain, slice, Tokens]], rows: int = 0, columns: int = 0) -> Batch:
    """Pad crops, each a chain, its columns and their tokens, to one shape that is at least `rows` x `columns`."""
    rows, columns = np.max([(rows, columns), *(tokens.shape for *_, tokens in crops)], axis=0)
    padded = np.full((len(crops), rows, columns), PAD, np.uint8)
    backbone = np.full((len(crops), columns, 3, 3), np.nan, np.float32)
    ss8, rsa = np.full((len(crops), columns), IGNORE), np.zeros((len(crops), columns), np.float32)
    for place, (chain, span, tokens) in enumerate(crops):
        depth, length = tokens.shape
        padded[place, :depth, :length] = tokens
        backbone[place, :length], rsa[place, :length] = chain.backbone[span], chain.rsa[span]
        ss8[place, :length] = [SS8_STATES.index(state) if state in SS8_STATES else IGNORE for state in chain.ss8[span]]
    return Batch(*map(torch.from_numpy, (padded, backbone, ss8, rsa)))


class Sampler:
    """Draws chains of like length together. Members of large clusters, and shallow alignments, come up less often."""

    def __init__(self, chains: Sequence[Chain], sampling: Sampling, max_rows: int, fixed_shapes: bool) -> None:
        self.chains, self.sampling, self.fixed_shapes = chains, sampling, fixed_shapes
        self.max_rows = min(max_rows, sampling.max_rows)
        sizes = Counter(chain.cluster for chain in chains)
        weights = np.array([sizes[chain.cluster] ** -0.5 * np.log(8 + chain.alignment.depth) for chain in chains])
        crop_of = np.searchsorted(sampling.crops[:-1], [chain.alignment.length for chain in chains])
        self.weights = weights * (crop_of == np.arange(len(sampling.crops))[:, None])  # crops x chains
        self.crop_odds = self.weights.sum(1) / sampling.batches

    def draw(self, rng: np.random.Generator) -> Batch:
        """Return the batch that `rng` decides."""
        which = rng.choice(len(self.crop_odds), p=self.crop_odds / self.crop_odds.sum())
        crop, weights = self.sampling.crops[which], self.weights[which]
        chosen = rng.choice(len(self.chains), self.sampling.batches[which], p=weights / weights.sum())
        crops = [self._crop(self.chains[index], crop, rng) for index in chosen]
        if not self.fixed_shapes:
            return collate(crops)
        return collate(crops, -(-max(len(tokens) for *_, tokens in crops) // _ROW_STEP) * _ROW_STEP, crop)

    def _crop(self, chain: Chain, crop: int, rng: np.random.Generator) -> tuple[Chain, slice, Tokens]:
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
        return chain, span, tokenize(letters[: self.max_rows])
