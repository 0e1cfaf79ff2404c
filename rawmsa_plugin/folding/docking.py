"""Bring folded chains together as rigid bodies, as the restraints between them ask."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from torch import Tensor

from rawmsa_hooks import Restraints
from rawmsa_hooks.chains import chain_of, chain_spans
from rawmsa_plugin.folding.start import expected_distances
from rawmsa_plugin.structures.geometry import axes_of, ideal_cb

_STARTS, _STEPS, _MOST_LINKS = 48, 120, 600
_RATES = (2.0, 0.1)  # A a step, at first and at last
_START_GAP, _LEVER = 15.0, 15.0  # A; with axes of that length, a step turns a chain about as far as it shifts it
_TOLERANCE, _CLASH = 2.0, 3.5  # A
_CLASH_COST, _CONTACT_WEIGHT = 1.0, 5.0
_APART = 20.0  # A between chains that nothing joins


def dock(backbones: Sequence[Tensor], restraints: Restraints, seed: int) -> Tensor:
    """Return the joined backbone. Each next chain is the one most firmly linked to those that are placed."""
    spans, whole = chain_spans(restraints.chain_lengths), torch.cat(list(backbones))
    pairs, distances, weights = _links(restraints)
    chains, placed = chain_of(restraints.chain_lengths, pairs), [0]
    while len(placed) < len(spans):
        to_placed = np.isin(chains[:, 0], placed)
        waiting = (chain for chain in range(len(spans)) if chain not in placed)
        chain = max(waiting, key=lambda chain: weights[to_placed & (chains[:, 1] == chain)].sum())
        links = np.flatnonzero(to_placed & (chains[:, 1] == chain))[:_MOST_LINKS]
        points, span = ideal_cb(whole), spans[chain]
        obstacles = torch.cat([points[spans[each]] for each in placed])
        if len(links):
            ends = points[pairs[links, 0]], points[pairs[links, 1]]
            wished = torch.from_numpy(distances[links]).float(), torch.from_numpy(weights[links]).float()
            rotation, shift = _best_pose(*ends, *wished, obstacles, points[span], seed)
            whole[span] = whole[span] @ rotation + shift
        else:
            whole[span, :, 0] += obstacles[:, 0].max() - points[span, 0].min() + _APART
        placed.append(chain)
    return whole


def _links(restraints: Restraints) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of residues in different chains, in both orders, with their distances and weights; the firmest first."""
    pairs = np.array([(each.first.residue, each.second.residue) for each in restraints.distances], int).reshape(-1, 2)
    distances = np.array([(each.lower + each.upper) / 2 for each in restraints.distances])
    weights = _CONTACT_WEIGHT * np.array([each.weight for each in restraints.distances])
    table = restraints.potentials.get("dist")
    if table:
        pairs = np.concatenate([pairs, table.residues])
        distances = np.concatenate([distances, expected_distances(table)])
        weights = np.concatenate([weights, -table.energy.min(1)])
    chains = chain_of(restraints.chain_lengths, pairs)
    between = np.flatnonzero((chains[:, 0] != chains[:, 1]) & (weights > 0))
    order = between[np.argsort(-weights[between], kind="stable")]
    both_orders = np.stack([pairs[order], pairs[order, ::-1]], 1).reshape(-1, 2)
    return both_orders, distances[order].repeat(2), weights[order].repeat(2)


def _best_pose(
    fixed: Tensor, moving: Tensor, distances: Tensor, weights: Tensor, obstacles: Tensor, body: Tensor, seed: int
) -> tuple[Tensor, Tensor]:
    """The rotation and the shift that best fit the links without clashing, from many orientations at once."""
    anchor, pivot = weights @ fixed / weights.sum(), weights @ moving / weights.sum()
    outward = torch.nn.functional.normalize(anchor - obstacles.mean(0), dim=0)
    orientations = torch.from_numpy(Rotation.random(_STARTS, np.random.default_rng(seed)).as_matrix()).float()
    origins = (anchor + _START_GAP * outward).expand(_STARTS, 1, 3)
    poses = torch.cat([origins, _LEVER * orientations[:, :2]], 1).requires_grad_()  # an origin and two axes each

    def rotations() -> Tensor:
        return torch.stack(axes_of(poses[:, 1], poses[:, 2]), -2)

    optimizer = torch.optim.Adam([poses])
    for rate in np.geomspace(*_RATES, _STEPS).tolist():
        lengths = ((moving - pivot) @ rotations() + poses[:, :1] - fixed).norm(dim=-1)
        costs = ((lengths - distances) / _TOLERANCE).square().log1p() @ weights / weights.mean()
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        costs.sum().backward()
        optimizer.step()
    with torch.no_grad():
        shifts = poses[:, 0] - pivot @ rotations()
        bodies = (body @ rotations() + shifts[:, None]).numpy()
        clashes = KDTree(obstacles.numpy()).query_ball_point(bodies, _CLASH, return_length=True).sum(1)
        best = int((costs + _CLASH_COST * torch.from_numpy(clashes)).argmin())
        return rotations()[best], shifts[best]
