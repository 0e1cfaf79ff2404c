"""Tell the pair stage what is known of some distances.

The pair features are a residual stream. Before each block and before the readout, a known pair gets a vector added
that depends on its bounds and its confidence. The blocks then work out what follows for the other pairs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_hooks.scales import DISTANCE_EDGES, PAIR_BINS, WHOLE_WIDTH
from rawmsa_plugin.networks.joint.pair_blocks import PairReadout

# A distance is described by its two neighbours among these knots, in A: as an upper bound, or as a whole distance.
_BOUND_KNOTS = (6.0, 8.0, 11.0, 15.0, 20.0, 27.0, 36.0)
_DISTANCE_KNOTS = (4.0, 5.5, 7.0, 9.0, 11.0, 13.0, 15.0, 17.5, 20.0, 24.0)
_CLOSEST, _MARGIN = 3.5, 2.0  # A
_FIXED_STRENGTH = 0.35  # of the mean norm of the pair features
_NORM_STRIDE = 5
_KNOTS = len(_BOUND_KNOTS) + len(_DISTANCE_KNOTS)

type Steer = Callable[[Tensor, int], Tensor]
"""From B x L x L x width pair features and their place in the trunk, the steered features."""


class Known(NamedTuple):
    """K known pairs. `places` is K x 3: the chain of the batch, and the two residues. `bounds` is K x 2, on CB-CB."""

    places: Tensor
    bounds: Tensor
    confidence: Tensor

    def within(self, span: slice) -> "Known":
        """The pairs among these residues, counted from the first of them."""
        residues = self.places[:, 1:]
        kept = ((residues >= span.start) & (residues < span.stop)).all(1)
        shift = self.places.new_tensor([0, span.start, span.start])
        return Known(self.places[kept] - shift, self.bounds[kept], self.confidence[kept])

    def to(self, device: torch.device, non_blocking: bool = False) -> "Known":
        """The same on `device`."""
        return Known(*(each.to(device, non_blocking=non_blocking) for each in self))


class Steering(nn.Module):
    """For each place in the trunk, two vectors a knot: one scaled by the confidence, and one by its cube."""

    knots: Tensor

    def __init__(self, blocks: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Parameter(torch.zeros(blocks + 1, 2 * _KNOTS, width, dtype=torch.float32))
        self.register_buffer("knots", torch.tensor(_BOUND_KNOTS + _DISTANCE_KNOTS), persistent=False)

    @classmethod
    def from_readout(cls, readout: PairReadout, blocks: int) -> "Steering":
        """Untrained steering: the direction that the readout takes for such a distance, less that for the others."""
        weights = (readout.logits.weight[: PAIR_BINS["dist"]] * readout.norm.weight).detach()
        centres = np.append(np.inf, (DISTANCE_EDGES[1:] + DISTANCE_EDGES[:-1]) / 2)  # bin 0 is 'beyond 20 A'
        spans = [(_CLOSEST, knot - 1) for knot in _BOUND_KNOTS] + [(knot - 1, knot + 1) for knot in _DISTANCE_KNOTS]
        steering = cls(blocks, weights.shape[1]).to(weights.device)
        for knot, (low, high) in enumerate(spans):
            inside = (centres >= low) & (centres <= high) if low < DISTANCE_EDGES[-1] else np.isinf(centres)
            outside = ~inside & ((centres > high + _MARGIN) | (centres < low - _MARGIN))
            direction = weights[inside.tolist()].mean(0) - weights[outside.tolist()].mean(0)
            tells = min(1.0, (_BOUND_KNOTS[1] / max(high - low, 1)) ** 2)  # a loose bound says little
            steering.embed.data[:blocks, knot] = (
                _FIXED_STRENGTH * tells * F.normalize(direction - direction.mean(), dim=0)
            )
        return steering

    def towards(self, known: Known) -> Steer:
        """Return what steers the pair features. It changes them in place, unless they need gradients."""
        chain, i, j = known.places.T
        both_orders = chain.repeat(2), torch.cat([i, j]), torch.cat([j, i])
        features = _features(known, self.knots).repeat(2, 1)

        def steer(pair: Tensor, place: int) -> Tensor:
            scale = pair[:, ::_NORM_STRIDE, 1::_NORM_STRIDE].detach().float().norm(dim=-1).mean()
            change = (scale * features @ self.embed[place]).to(pair.dtype)
            put = pair.index_put if torch.is_grad_enabled() else pair.index_put_
            return put(both_orders, change, accumulate=True)

        return steer


def _features(known: Known, points: Tensor) -> Tensor:
    of_bounds, of_distances = points.split([len(_BOUND_KNOTS), len(_DISTANCE_KNOTS)])
    lower, upper = known.bounds.T
    is_whole = (upper - lower <= WHOLE_WIDTH)[:, None]
    as_bound, as_distance = _between_knots(upper, of_bounds), _between_knots((lower + upper) / 2, of_distances)
    knots, confidence = torch.cat([as_bound * ~is_whole, as_distance * is_whole], 1), known.confidence[:, None]
    return torch.cat([knots * confidence, knots * confidence**3], 1)


def _between_knots(values: Tensor, points: Tensor) -> Tensor:
    """K x knots weights of linear interpolation."""
    right = torch.bucketize(values.contiguous(), points).clamp(1, len(points) - 1)
    share = ((values - points[right - 1]) / (points[right] - points[right - 1])).clamp(0, 1)[:, None]
    places = torch.arange(len(points), device=points.device)
    return (places == right[:, None] - 1) * (1 - share) + (places == right[:, None]) * share
