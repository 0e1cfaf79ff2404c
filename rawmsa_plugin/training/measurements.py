"""Simulate what users know of a chain: contacts, looser bounds, crosslinks, a predictor's guesses, or a template."""

from collections.abc import Sequence

import numpy as np
import torch

from rawmsa_hooks.scales import CONTACT_DISTANCE, Floats
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.joint.steering import Known
from rawmsa_plugin.structures.geometry import true_distances

_KINDS = {"contacts": 0.35, "guesses": 0.15, "bounds": 0.15, "crosslinks": 0.2, "template": 0.15}
_LEAST_SEPARATION = 6
_TEMPLATE_REACH = 20.0


def simulate_known(chains: Sequence[Chain], rng: np.random.Generator, share: float = 1) -> Known:
    """One kind of knowledge for this share of the chains. An entry is false about as often as its confidence says."""
    rows = [np.zeros((0, 6))]
    for place, chain in enumerate(chains):
        if share == 1 or rng.random() < share:
            distances = true_distances(chain.backbone, chain.alignment.sequence)
            found = _simulate(str(rng.choice(list(_KINDS), p=list(_KINDS.values()))), distances, rng)
            rows.append(np.c_[np.full(len(found), place), found])
    table = torch.from_numpy(np.concatenate(rows))
    return Known(table[:, :3].long(), table[:, 3:5].float().contiguous(), table[:, 5].float().contiguous())


def _simulate(kind: str, distances: Floats, rng: np.random.Generator) -> Floats:
    """Rows of i, j, lower, upper and confidence."""
    length = len(distances)
    if kind == "template":
        return _template(distances, rng)
    if kind == "guesses":
        return sample_pairs(distances, CONTACT_DISTANCE, rng.uniform(0.1, 1, int(length * rng.uniform(0.2, 1.5))), rng)
    upper = {"contacts": CONTACT_DISTANCE, "bounds": rng.uniform(6.5, 16), "crosslinks": rng.uniform(18, 34)}[kind]
    count = 1 + int(length * 0.04 * 20 ** rng.random())
    return sample_pairs(distances, upper, np.full(count, rng.choice([0.8, 0.9, 0.9, 0.95])), rng)


def sample_pairs(distances: Floats, upper: float, confidence: Floats, rng: np.random.Generator) -> Floats:
    """For each confidence, a pair within the bound with that chance, and else one beyond it."""
    is_true = rng.random(len(confidence)) < confidence
    rows = []
    for wanted, chosen in ((is_true, distances <= upper), (~is_true, distances > upper)):
        pairs = rng.permutation(np.argwhere(np.triu(chosen, _LEAST_SEPARATION)))[: wanted.sum()]
        rows.append(np.c_[pairs, np.tile([0, upper], (len(pairs), 1)), confidence[wanted][: len(pairs)]])
    return np.concatenate(rows)


def _template(distances: Floats, rng: np.random.Generator) -> Floats:
    """The distances within a stretch: exact for the same protein, and noisy for a homologue."""
    size = int(len(distances) * rng.uniform(0.3, 1))
    start, confidence = int(rng.integers(len(distances) - size + 1)), rng.choice([1, rng.uniform(0.5, 1)])
    wobble = np.abs(rng.normal(0, 4 * (1 - confidence), size))  # some residues of a homologue are further off
    noise = rng.normal(size=(size, size)) * np.hypot(wobble[:, None], wobble)
    seen = distances[start : start + size, start : start + size] + noise
    pairs = np.argwhere(np.triu(seen < _TEMPLATE_REACH, 2))
    centres = seen[*pairs.T].clip(3.5)
    return np.c_[pairs + start, centres - 1, centres + 1, np.full(len(pairs), confidence)]
