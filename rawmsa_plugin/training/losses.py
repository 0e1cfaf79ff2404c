"""Class labels from true structures, and the loss of any network's heads."""

import math
from collections.abc import Iterable, Mapping
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks.scales import (
    CONTACT_BINS,
    CONTACT_DISTANCE,
    PAIR_BINS,
    RSA4_EDGES,
    SS3_OF_SS8,
    SS3_STATES,
    TORSION_BINS,
)
from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.networks.heads import CMAP_SEPARATION, QUICK, RSA_EDGES, SCOUT
from rawmsa_plugin.structures import geometry
from rawmsa_plugin.training.batches import IGNORE, Batch

_WEIGHTS = {
    "ss8": 0.3,
    "rsa": 0.24,
    "loose": 0.3,
    "backbone_phi": 0.06,
    "backbone_psi": 0.06,
    "omega": 0.25,
    "theta": 0.25,
    "phi": 0.25,
}
_CONTACT_FROM_DISTANCE_WEIGHT = 3
_SS3_CLASSES = tuple(SS3_STATES.index(state) for state in SS3_OF_SS8)


@cache
def _constant(values: tuple[float, ...], device: torch.device) -> Tensor:
    """Copied to the device once, and not at every step."""
    return torch.tensor(values).to(device)


def _bins(value: Tensor, low: float, high: float, count: int) -> Tensor:
    return ((value.nan_to_num() - low) / (high - low) * count).long().clamp(0, count - 1)


def residue_labels(batch: Batch) -> dict[str, Tensor]:
    """The class of each residue for each residue head, B x L."""
    device = batch.tokens.device
    classes = {
        "ss8": batch.ss8,
        "ss3": _constant(_SS3_CLASSES, device)[batch.ss8.clamp(min=0)],
        "rsa": torch.bucketize(batch.rsa, _constant(RSA_EDGES, device)),
        "rsa4": torch.bucketize(batch.rsa, _constant(RSA4_EDGES, device)),
        "loose": batch.added.long(),
    }
    labels = {name: label.where(batch.ss8 != IGNORE, IGNORE) for name, label in classes.items()}
    labels |= {"disorder": batch.disorder, "topology": batch.topology}
    for name, angle in zip(("backbone_phi", "backbone_psi"), geometry.backbone_torsions(batch.backbone), strict=True):
        labels[name] = _bins(angle, -math.pi, math.pi, TORSION_BINS).where(angle.isfinite(), IGNORE)
    return labels


def labels_for(batch: Batch, heads: Iterable[str]) -> dict[str, Tensor]:
    """The labels of at least these heads."""
    labels, heads = residue_labels(batch), set(heads)
    if not heads & {"contact", "dist"}:
        return labels
    distance = geometry.pair_distances(batch.backbone, batch.tokens[:, 0] == LETTERS.index("G"))
    index = torch.arange(distance.shape[-1], device=distance.device)
    separation = (index - index[:, None]).abs()
    if "contact" in heads:
        known = distance.isfinite() & (separation >= CMAP_SEPARATION)
        labels["contact"] = (distance < CONTACT_DISTANCE).long().where(known, IGNORE)
    if "dist" in heads:
        values = (distance, *geometry.pair_orientations(batch.backbone))
        ranges = ((2, 20), (-math.pi, math.pi), (-math.pi, math.pi), (0, math.pi))
        for (name, count), value, (low, high) in zip(PAIR_BINS.items(), values, ranges, strict=True):
            label = (_bins(value, low, high, count - 1) + 1) * (distance < 20)
            labels[name] = label.where(distance.isfinite() & (separation > 0), IGNORE)
    return labels


def _mean(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1)


def total_loss(logits: Mapping[str, Tensor], labels: Mapping[str, Tensor], contact_weight: float = 1.0) -> Tensor:
    """The weighted sum of the heads' cross-entropies. In CMAP's, a contact counts `contact_weight` times."""
    terms = []
    for head, scores in logits.items():
        name = head.rpartition(".")[2].removeprefix(QUICK).removeprefix(SCOUT)
        label, log_p = labels[name], scores.float().log_softmax(-1)
        weights = (label != IGNORE) * (1 + (contact_weight - 1) * label if name == "contact" else 1)
        losses = F.nll_loss(log_p.flatten(0, -2), label.flatten(), ignore_index=IGNORE, reduction="none")
        terms.append(_WEIGHTS.get(name, 1) * _mean(losses, weights.flatten()))
        if name == "dist":
            p = log_p[..., CONTACT_BINS].exp().sum(-1).clamp(1e-6, 1 - 1e-6)
            near = (label >= CONTACT_BINS.start) & (label < CONTACT_BINS.stop)
            terms.append(_CONTACT_FROM_DISTANCE_WEIGHT * _mean(-p.where(near, 1 - p).log(), weights))
    return torch.stack(terms).sum()
