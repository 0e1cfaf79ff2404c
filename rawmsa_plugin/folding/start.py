"""A first model: shortest paths through the restraints, classical scaling, and fragments laid onto the result."""

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import shortest_path
from torch import Tensor

from rawmsa_hooks import Potentials, Restraints
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_plugin.folding.frames import build_chain
from rawmsa_plugin.structures.geometry import ideal_cb

_FRAGMENT_REACH = 3
_LIKELY = 0.5
_LANDMARKS = 128
_BEND, _BEND_LENGTH = 6.0, 6  # A; residues
_WITHIN_BOUNDS = 0.7  # where between its bounds a restrained distance starts


def starting_backbones(restraints: Restraints, start: int) -> list[Tensor]:
    """Return two L x 3 x 3 backbones that follow mirror images of one trace, which distances cannot tell apart.

    For every `start` but 0, the trace is bent at random.
    """
    chain = build_chain(*_likeliest_torsions(restraints))
    if len(chain) <= 2 * _FRAGMENT_REACH:
        return [chain]
    points = _embed(_known_distances(restraints, ideal_cb(chain)))
    if start:
        noise = gaussian_filter1d(np.random.default_rng(start).normal(size=points.shape), _BEND_LENGTH, axis=0)
        points += torch.from_numpy(_BEND * noise / noise.std()).float()
    return [_lay_fragments(chain, points * torch.tensor([hand, 1, 1])) for hand in (1, -1)]


def _likeliest_torsions(restraints: Restraints) -> np.ndarray:
    angles = np.tile([[-80.0], [140.0]], len(restraints.sequence))
    for row, name in zip(angles, ("backbone_phi", "backbone_psi"), strict=True):
        table = restraints.potentials.get(name)
        if table:
            row[table.residues[:, 0]] = table.grid[table.energy.argmin(1)]
    for each in restraints.torsions:
        if {atom.name for atom in each.atoms} == {"N", "CA", "C"} and each.atoms[0].name != "CA":
            angles[int(each.atoms[0].name == "N"), each.atoms[1].residue] = each.angle
    return np.radians(angles)


def expected_distances(table: Potentials) -> np.ndarray:
    """The mean distance of each pair under its potential."""
    weights = np.exp(table.energy.min(1, keepdims=True) - table.energy) * table.grid**2
    return weights @ table.grid / weights.sum(1)


def _known_distances(restraints: Restraints, local: Tensor) -> np.ndarray:
    """L x L distances between CBs, with 0 where nothing is known."""
    distances = np.tril(np.triu(torch.cdist(local, local).numpy()), 4).astype(np.float64)
    table = restraints.potentials.get("dist")
    if table:
        distances[*table.residues.T] = expected_distances(table)
    for each in restraints.distances:
        pair = sorted((each.first.residue, each.second.residue))
        if each.alternatives or pair[0] == pair[1] or (table and (each.source == PREDICTED or each.weight < _LIKELY)):
            continue
        if not (table and distances[*pair] > 0 and each.lower <= distances[*pair] <= each.upper):
            distances[*pair] = each.lower + _WITHIN_BOUNDS * (each.upper - each.lower)
    return distances


def _embed(known: np.ndarray) -> Tensor:
    """Classical scaling of some landmarks, among which the other residues are placed (de Silva and Tenenbaum, 2004)."""
    landmarks = np.linspace(0, len(known) - 1, min(len(known), _LANDMARKS)).round().astype(int)
    direct = known[landmarks] + known.T[landmarks]
    squared = np.where(direct > 0, direct, shortest_path(known, "D", directed=False, indices=landmarks)) ** 2
    centred = squared - squared[:, landmarks].mean(1, keepdims=True)
    products = (centred.mean(0) - centred) / 2  # landmarks x L
    values, vectors = np.linalg.eigh(products[:, landmarks])
    return torch.from_numpy(products.T @ vectors[:, -3:] / np.sqrt(values[-3:].clip(min=1))).float()


def _lay_fragments(chain: Tensor, points: Tensor) -> Tensor:
    """Turn each residue as the stretch around it must turn to fit the points (Kabsch), and put its CB on its own."""
    cb, width = ideal_cb(chain), 2 * _FRAGMENT_REACH + 1
    windows = (torch.arange(len(chain)) - _FRAGMENT_REACH).clamp(0, len(chain) - width)[:, None] + torch.arange(width)
    source, target = (x[windows] - x[windows].mean(1, keepdim=True) for x in (cb, points))
    u, _, v = torch.linalg.svd(source.mT @ target)
    u[..., 2] *= torch.linalg.det(u @ v)[:, None]
    return (chain - cb[:, None]) @ u @ v + points[:, None]
