"""Fit the calibration of the `joint` and `regions` networks on the validation chains."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch import Tensor

from rawmsa_hooks.scales import CONTACT_BINS, LONG_RANGE
from rawmsa_plugin.networks.heads import QUICK, REGION_HEADS
from rawmsa_plugin.networks.regions import RegionsCalibration, RegionsConfig
from rawmsa_plugin.training.batches import IGNORE

_TEMPERATURES = (0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.2, 1.3, 1.4)
_PRIOR_RESIDUES = 50  # holds the fit near no correction where labels are few, or a class is absent


class TemperatureFit:
    """Sums each of `joint`'s cross-entropies over chains, for a range of temperatures."""

    def __init__(self) -> None:
        self.sums: dict[str, Tensor] = {}

    def add(self, logits: Mapping[str, Tensor], labels: Mapping[str, Tensor]) -> None:
        """Count one batch. Distances are judged by their long-range contacts, which restraints are made of."""
        for head in ("ss8", "rsa", "quick_ss8", "quick_rsa", "dist"):
            scores, true = logits[head].float(), labels[head.removeprefix(QUICK)]
            if head == "dist":
                counted = (true != IGNORE).triu(LONG_RANGE)
                scores, true = scores[counted], true[counted]
                is_contact = ((true >= CONTACT_BINS.start) & (true < CONTACT_BINS.stop)).float()
                chances = ((scores / each).softmax(-1)[:, CONTACT_BINS].sum(-1).clamp(0, 1) for each in _TEMPERATURES)
                losses = [F.binary_cross_entropy(each, is_contact, reduction="sum") for each in chances]
            else:
                losses = [
                    F.cross_entropy(scores[0] / each, true[0], ignore_index=IGNORE, reduction="sum")
                    for each in _TEMPERATURES
                ]
            self.sums[head] = torch.stack(losses) + self.sums.get(head, 0)

    def applied_to(self, config: Any) -> Any:
        """The configuration with the best temperatures, or as it is if nothing was counted."""
        best = {head: _TEMPERATURES[int(sums.argmin())] for head, sums in self.sums.items() if sums.any()}
        return replace(config, calibration=replace(config.calibration, **best)) if best else config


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
