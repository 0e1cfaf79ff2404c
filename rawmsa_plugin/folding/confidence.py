"""How far to trust a model: the predicted chance that its distances are right within 2 A."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from rawmsa_hooks import Prediction, Restraints
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.restraints.potentials import DISTANCE_CENTRES

_NEAR, _INTERFACE, _TOLERANCE = 15.0, 10.0, 2.0  # A
_SEPARATION, _LEAST_NEIGHBOURS, _LEAST_INTERFACE_PAIRS = 6, 4, 20
_SMOOTHED_OVER, _SLACK = 5, 1.0  # residues; A


def residue_confidence(prediction: Prediction, restraints: Restraints, points: Floats) -> Floats:
    """From 0 to 1 for each residue, over the residues around it. `points` are the CBs, with CA for glycine.

    Without distributions, it is the weight of the restraints that it and its neighbours meet.
    """
    contacts, distances, length = prediction.require_contacts(), cdist(points, points), len(points)
    if contacts.dist is None:
        met = np.zeros(length)
        for each in restraints.distances:
            pair = [each.first.residue, each.second.residue]
            met[pair] = np.maximum(met[pair], each.weight * (distances[*pair] <= each.upper + _SLACK))
        return np.convolve(np.pad(met, _SMOOTHED_OVER // 2, "edge"), np.ones(_SMOOTHED_OVER) / _SMOOTHED_OVER, "valid")
    i, j, _ = contacts.pairs_where(distances < _NEAR, _SEPARATION)
    chance, both = np.tile(_chance_right(contacts.dist[i, j], distances[i, j]), 2), np.r_[i, j]
    return np.bincount(both, chance, length) / np.maximum(np.bincount(both, minlength=length), _LEAST_NEIGHBOURS)


def interface_confidence(prediction: Prediction, points: Floats) -> dict[tuple[int, int], float]:
    """From 0 to 1 for each two chains, over their pairs within 10 A. Chains that do not touch get 0."""
    contacts, spans, confidence = prediction.require_contacts(), chain_spans(prediction.chain_lengths), {}
    for a, b in combinations(range(len(spans)), 2):
        distances = cdist(points[spans[a]], points[spans[b]])
        close = distances < _INTERFACE
        if contacts.dist is None:
            chance = contacts.contact[spans[a], spans[b]][close]
        else:
            chance = _chance_right(contacts.dist[spans[a], spans[b]][close], distances[close])
        confidence[a, b] = float(chance.sum() / max(len(chance), _LEAST_INTERFACE_PAIRS))
    return confidence


def _chance_right(distributions: Floats, distances: Floats) -> Floats:
    return (distributions[:, 1:] * (np.abs(DISTANCE_CENTRES - distances[:, None]) <= _TOLERANCE)).sum(1)
