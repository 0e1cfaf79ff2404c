"""Turn logits into probabilities that come true as often as they say."""

from collections.abc import Mapping

from torch import Tensor

from rawmsa_hooks.scales import LONG_RANGE, PAIR_BINS
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.networks.joint.config import Calibration

_NEGLIGIBLE_SHRINKAGE = 1e-3


def probabilities(logits: Mapping[str, Tensor], temperatures: Mapping[str, float] | None = None) -> dict[str, Tensor]:
    """Class probabilities by head, for a batch of one. A head without a temperature has 1."""
    temperatures = temperatures or {}
    return {name: (each[0] / temperatures.get(name, 1)).softmax(-1) for name, each in logits.items()}


def pair_probabilities(
    bands: Bands, logits: Mapping[str, Tensor], calibration: Calibration, depth: float, overconfidence: float = 0
) -> dict[str, Tensor]:
    """The pair heads' L x L x classes probabilities, which take the place of their logits in memory."""
    heads = {name: logits[name][0] for name in PAIR_BINS}

    def soften(band: slice) -> None:
        for name, values in heads.items():
            scaled = values[band] / calibration.dist if name == "dist" else values[band]
            values[band] = scaled.softmax(-1)

    bands.over_rows(soften)
    for values in heads.values():  # no loss reaches the diagonal, so it is set to bin 0
        values.diagonal().zero_()[0] = 1
    _shrink_long_range(heads, max(calibration.doubt / depth**2, overconfidence))
    return heads


def _shrink_long_range(heads: Mapping[str, Tensor], share: float) -> None:
    """Move a share of each long-range pair's probability to 'beyond 20 A', in place."""
    if share < _NEGLIGIBLE_SHRINKAGE:
        return
    for values in heads.values():
        moved = values.new_full(values.shape[:2], share).triu(LONG_RANGE)
        moved = moved + moved.T
        values.mul_(1 - moved[..., None])
        values[..., 0] += moved
