"""Loose residues are those of tags, signal peptides, linkers and disorder. They have no fixed place in a structure."""

import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks.scales import DISTANCE_EDGES, PAIR_BINS

_SHORTEST_END = 3
_SHORTEST_CORE = 12
_NEGLIGIBLE = 0.05
_COIL_REACH = 24  # residues further apart along a coil count as beyond 20 A


def ordered_core(loose: Tensor) -> slice:
    """The stretch that is expected to hold the most ordered residues over loose ones, from each residue's chance.

    A chain comes back whole if next to nothing would be cut off, or be left.
    """
    totals = F.pad((0.5 - loose.cpu()).cumsum(0), (1, 0))
    lowest, starts = totals.cummin(0)
    stop = int((totals - lowest).argmax())
    start, length = int(starts[stop]), len(loose)
    if stop - start < _SHORTEST_CORE:
        return slice(0, length)
    return slice(start if start >= _SHORTEST_END else 0, stop if length - stop >= _SHORTEST_END else length)


def with_loose_ends(inner: dict[str, Tensor], whole: dict[str, Tensor], core: slice) -> None:
    """Widen the heads of the `core` to the whole chain, in place. The ends get the residue heads of `whole`."""
    for name, values in whole.items():
        inner[name] = torch.cat([values[: core.start], inner[name], values[core.stop :]])
    ends = torch.ones_like(inner["loose"][:, 1])
    ends[core] = 0
    for name in inner.keys() & PAIR_BINS:
        inner[name] = F.pad(inner[name], (0, 0, *2 * (core.start, len(ends) - core.stop)))
    loosen_pairs(inner, ends)


def loosen_pairs(heads: dict[str, Tensor], loose: Tensor) -> None:
    """Move each pair's distributions towards those of a random coil, by the chance that either residue is loose."""
    if not (names := heads.keys() & PAIR_BINS):
        return
    chances = [(residue, chance) for residue, chance in enumerate(loose.tolist()) if chance > _NEGLIGIBLE]
    length = len(loose)
    separations = torch.arange(-length, length).abs().clamp(max=_COIL_REACH)
    for name in names:
        values = heads[name]
        by_offset = _random_coil(name)[separations].to(values)
        for residue, chance in chances:
            coil = by_offset[length - residue : 2 * length - residue]
            values[residue].lerp_(coil, chance)
            values[:, residue].lerp_(coil, chance)


def _random_coil(head: str) -> Tensor:
    """Separations x classes. The distances' mean and spread follow the exposed loops of the training chains."""
    separation = torch.arange(1, _COIL_REACH)[:, None]
    distances = torch.distributions.Normal(5.2 * separation**0.57, 0.6 * separation**0.85)
    edges = torch.tensor(DISTANCE_EDGES).float()
    below = distances.cdf(edges.clamp(min=3.5))  # no two CBs are closer
    near = below.diff() / (1 - below[:, :1])
    if head != "dist":  # any orientation
        near = near.sum(1, keepdim=True).expand(-1, PAIR_BINS[head] - 1) / (PAIR_BINS[head] - 1)
    near = F.pad(near, (0, 0, 1, 1))
    return torch.cat([(1 - near.sum(1, keepdim=True)).clamp(min=0), near], 1)
