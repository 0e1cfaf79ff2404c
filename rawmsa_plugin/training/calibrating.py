"""Fit the calibration of the `regions` network on the validation chains."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch import Tensor

from rawmsa_plugin.networks.heads import REGION_HEADS
from rawmsa_plugin.networks.regions import RegionsCalibration, RegionsConfig
from rawmsa_plugin.training.batches import IGNORE

_PRIOR_RESIDUES = 50  # holds the fit near no correction where labels are few, or a class is absent


def calibrate_regions(
    config: RegionsConfig, outcomes: Sequence[tuple[Mapping[str, Tensor], Mapping[str, Tensor]]]
) -> RegionsConfig:
    """Return the configuration with the temperatures and offsets that best fit these chains' logits and labels.

    The offsets undo the sampler's preference for chains with rare labels.
    """
    fitted: dict[str, Any] = {}
    for head in REGION_HEADS:
        logits = torch.cat([found[head][0] for found, _ in outcomes]).float().cpu()
        labels = torch.cat([true[head][0] for _, true in outcomes]).cpu()
        known = labels != IGNORE
        fitted[head], fitted[f"{head}_offsets"] = _fit(logits[known], labels[known])
    return replace(config, calibration=RegionsCalibration(**fitted))


def _fit(logits: Tensor, labels: Tensor) -> tuple[float, tuple[float, ...]]:
    values = torch.zeros(1 + logits.shape[1], requires_grad=True)  # the temperature's logarithm, then the offsets
    optimizer = torch.optim.LBFGS([values], max_iter=30, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        misfit = F.cross_entropy(logits / values[0].exp() + values[1:], labels, reduction="sum")
        total = (misfit + _PRIOR_RESIDUES * values.square().sum()) / max(len(labels), 1)
        total.backward()
        return total

    optimizer.step(loss)
    return round(values[0].exp().item(), 3), tuple(round(offset, 3) for offset in values[1:].tolist())
