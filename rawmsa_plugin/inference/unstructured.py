"""What to do with residues that have no fixed place in a structure: disorder, tags and signal peptides."""

import re
from collections.abc import Mapping

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks import Disorder, Topology
from rawmsa_hooks.scales import DISTANCE_EDGES, PAIR_BINS, SS8_STATES, Floats
from rawmsa_plugin.networks.heads import RSA_EDGES

# Under the first chance of disorder the network's own prediction stands, and from the second on it is replaced.
_WEAK_EVIDENCE, _STRONG_EVIDENCE = 0.7, 0.9
_SURE_SIGNAL_PEPTIDE = 0.8  # the mean probability; a less sure one may be a membrane anchor
_POSSIBLE_MEMBRANE = 0.2
_SHORTEST_STRETCH, _SHORTEST_CORE = 5, 12
_ORDERED_RUN = 8  # so many residues in a row that keep their own prediction are an ordered part
_EXPOSED = (0.5, 0.9)  # the RSA of an unstructured residue
_COIL_REACH = 24  # residues further apart along a coil count as beyond 20 A
_CLOSEST_CBS = 3.5


def unstructured_share(disorder: Disorder, topology: Topology) -> Floats:
    """For each residue, how far its prediction gives way to that of a random coil, from 0 to 1.

    It is 0 in the membrane, and wherever the evidence is weak.
    """
    states, signal, membrane = topology.states, topology.topology[:, 0], topology.topology[:, 1:3].sum(1)
    share = ((disorder.disorder - _WEAK_EVIDENCE) / (_STRONG_EVIDENCE - _WEAK_EVIDENCE)).clip(0, 1)
    share[(membrane > _POSSIBLE_MEMBRANE) | np.isin(list(states), ["H", "B"])] = 0
    cleavage = states.count("S")
    if cleavage:
        share[:cleavage] = signal[:cleavage].mean() >= _SURE_SIGNAL_PEPTIDE
    for stretch in stretches(share > 0):
        if stretch.stop - stretch.start < _SHORTEST_STRETCH:
            share[stretch] = 0
    return share


def stretches(chosen: np.ndarray, shortest: int = 1) -> list[slice]:
    """Each run of at least so many true values."""
    return [slice(*run.span()) for run in re.finditer(b"\x01{%d,}" % shortest, chosen.tobytes())]


def ordered_core(share: Floats) -> slice:
    """A chain without its unstructured ends. It comes back whole if next to nothing would be left."""
    start, stop = _end_length(share), len(share) - _end_length(share[::-1])
    return slice(start, stop) if stop - start >= _SHORTEST_CORE else slice(0, len(share))


def _end_length(share: Floats) -> int:
    """The longest start that is unstructured on balance, and holds no ordered part."""
    ordered = stretches(share == 0, _ORDERED_RUN)
    reach = ordered[0].start if ordered else len(share)
    length = int(np.cumsum([0, *(share[:reach] - 0.5)]).argmax())
    return length if length >= _SHORTEST_STRETCH else 0


def blend_with_coil(heads: Mapping[str, Tensor], share: Floats, chance: Floats) -> None:
    """Move the predictions towards those of an exposed random coil, in place.

    A pair moves by each residue's `share`. A residue's states move by no more than its `chance` of being unstructured.
    """
    if not share.any():
        return
    ss8, rsa = heads["ss8"], heads["rsa"]
    weight = ss8.new_tensor(share * chance)[:, None]
    ss8.lerp_(ss8.new_tensor([state == "C" for state in SS8_STATES]), weight)
    widths = np.diff(np.clip([0, *RSA_EDGES, 1], *_EXPOSED))
    rsa.lerp_(rsa.new_tensor(widths / widths.sum()), weight)
    length = len(share)
    separations = torch.arange(-length, length).abs().clamp(max=_COIL_REACH)
    for name in heads.keys() & PAIR_BINS:
        values = heads[name]
        by_offset = _random_coil(name)[separations].to(values)
        for residue in np.flatnonzero(share).tolist():
            coil = by_offset[length - residue : 2 * length - residue]
            values[residue].lerp_(coil, float(share[residue]))
            values[:, residue].lerp_(coil, float(share[residue]))


def _random_coil(head: str) -> Tensor:
    """Separations x classes. The distances' mean and spread follow the exposed loops of the training chains."""
    separation = torch.arange(1, _COIL_REACH, dtype=torch.float32)[:, None]
    distances = torch.distributions.Normal(5.2 * separation**0.57, 0.6 * separation**0.85)
    edges = torch.tensor(DISTANCE_EDGES).float()
    below = distances.cdf(edges.clamp(min=_CLOSEST_CBS))
    near = below.diff() / (1 - below[:, :1])
    if head != "dist":  # any orientation
        near = near.sum(1, keepdim=True).expand(-1, PAIR_BINS[head] - 1) / (PAIR_BINS[head] - 1)
    near = F.pad(near, (0, 0, 1, 1))
    return torch.cat([(1 - near.sum(1, keepdim=True)).clamp(min=0), near], 1)
