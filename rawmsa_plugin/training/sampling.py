"""Draw batches of cropped and altered chains."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.regions import RegionsNetwork
from rawmsa_plugin.training.batches import Batch, collate
from rawmsa_plugin.training.measurements import simulate_known
from rawmsa_plugin.training.recipe import ChainWeights, Sampling
from rawmsa_plugin.training.rows import add_unrelated, subsample, swap_query, uncover_an_end, vary_depth
from rawmsa_plugin.training.splitting import split_chains
from rawmsa_plugin.training.stretches import add_stretches, add_tag

# Shares of chains that get simulated stretches, an end without hits, and (for `regions`) a tag or a hit as query.
_EXTENDED, _UNCOVERED, _TAGGED, _SWAPPED = 0.3, 0.3, 0.08, 0.4
_STEERED_ALONE = 0.6  # the share of chains without hits, when steering is trained
_LEAST_ROOM = 0.2  # of a crop, for added stretches
_DEEP, _ROW_STEP = 256, 32  # with fixed shapes, deeper chains go together, and rows are padded to a multiple
_LONG_DISORDER = "1" * 25


class Sampler:
    """Draws chains of like length together. Members of large clusters, and shallow alignments, come up less often."""

    def __init__(self, chains: Sequence[Chain], sampling: Sampling, network: Network, fixed_shapes: bool) -> None:
        self.chains, self.sampling, self.fixed_shapes = chains, sampling, fixed_shapes
        self.max_rows = min(network.max_rows, sampling.max_rows)
        self.adds_stretches, self.for_regions = network.trains_on_added_stretches, isinstance(network, RegionsNetwork)
        self.adds_known = network.trains_on_known
        sizes = Counter(chain.cluster for chain in chains)
        weights = np.array([sizes[chain.cluster] ** -0.5 * np.log(8 + chain.alignment.depth) for chain in chains])
        weights *= [_weight_by_labels(chain, sampling.weights) for chain in chains]
        crop_of = np.searchsorted(sampling.crops[:-1], [chain.alignment.length for chain in chains])
        self.weights = weights * (crop_of == np.arange(len(sampling.crops))[:, None])  # crops x chains
        self.is_deep = np.array([chain.alignment.depth > _DEEP for chain in chains])
        self.crop_odds = self.weights.sum(1) / sampling.batches

    def draw(self, rng: np.random.Generator) -> Batch:
        """Return the batch that `rng` decides."""
        which = rng.choice(len(self.crop_odds), p=self.crop_odds / self.crop_odds.sum())
        crop, count = self.sampling.crops[which], self.sampling.batches[which]
        extended = rng.binomial(count, _EXTENDED) if self.adds_stretches else 0
        chains = [self._crop(chain, crop, rng) for chain in self._choose(which, count - extended, rng)]
        shorter = which - 1 if which and self.crop_odds[which - 1] else which  # chains that leave room in the crop
        for chain in self._choose(shorter, extended, rng):
            chain = self._crop(chain, crop - int(_LEAST_ROOM * crop), rng)
            chains.append(add_stretches(chain, crop - chain.alignment.length, rng))
        if self.for_regions:
            chains = [self._vary(chain, crop, rng) for chain in chains]
        if self.adds_known:
            chains = [
                chain.cut(chain.alignment.letters[:1]) if rng.random() < _STEERED_ALONE else chain for chain in chains
            ]
            return collate(chains)._replace(known=simulate_known(chains, rng))
        deepest, sampling = max(chain.alignment.depth for chain in chains), self.sampling
        batch = collate(chains, deepest + -deepest % _ROW_STEP, crop) if self.fixed_shapes else collate(chains)
        if sampling.steered:
            batch = batch._replace(known=simulate_known(chains, rng, sampling.steered))
        return split_chains(batch, sampling.split, rng) if sampling.split else batch

    def _choose(self, which: int, count: int, rng: np.random.Generator) -> list[Chain]:
        weights = self.weights[which]
        if self.fixed_shapes:  # every chain of a batch costs as much as the deepest
            weights = weights * (self.is_deep == rng.choice(self.is_deep, p=weights / weights.sum()))
        chosen = rng.choice(len(self.chains), count, p=weights / weights.sum())
        return [self.chains[index] for index in chosen.tolist()]

    def _crop(self, chain: Chain, crop: int, rng: np.random.Generator) -> Chain:
        spare = max(chain.alignment.length - crop, 0)
        if self.for_regions:  # a chain's ends matter most
            start = int(np.clip(rng.integers(-crop, spare + crop // 2), 0, spare))
        else:
            start = int(rng.integers(spare + 1))
        span = slice(start, start + crop)
        letters = chain.alignment.letters[:, span]
        if rng.random() < self.sampling.subsample:
            letters = subsample(letters, self.max_rows, rng)
        if rng.random() < self.sampling.unrelated:
            other = self.chains[int(rng.integers(len(self.chains)))]
            letters = add_unrelated(letters, other.alignment.letters, rng)
        if self.adds_stretches and rng.random() < _UNCOVERED:
            letters = uncover_an_end(letters, rng)
        return chain.cut(letters[: self.max_rows], span)

    def _vary(self, chain: Chain, crop: int, rng: np.random.Generator) -> Chain:
        if rng.random() < _SWAPPED:
            chain = chain.cut(swap_query(chain.alignment.letters, rng))
        if rng.random() < _TAGGED:
            chain = add_tag(chain, crop - chain.alignment.length, rng)
        return chain.cut(vary_depth(chain.alignment.letters, self.max_rows, rng))


def _weight_by_labels(chain: Chain, weights: ChainWeights) -> float:
    if "H" in chain.topology or "B" in chain.topology:
        return weights.membrane
    if "S" in chain.topology:
        return weights.signal_peptide
    if chain.disorder:
        return weights.long_disorder if _LONG_DISORDER in chain.disorder else weights.disorder
    return weights.topology if chain.topology else weights.structure
