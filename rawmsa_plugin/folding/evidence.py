"""Compare a folded backbone with the distributions that it was folded from, for the `refiner` network."""

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from rawmsa_hooks import Contacts, Prediction
from rawmsa_hooks.chains import separation_map
from rawmsa_hooks.scales import CONTACT_DISTANCE, DISTANCE_EDGES, TORSION_CENTRES, Floats
from rawmsa_plugin.folding.frames import CA, CB, N
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.graphs.geometry import Graph
from rawmsa_plugin.networks.graphs.refiner import EDGE_EVIDENCE, Evidence
from rawmsa_plugin.restraints.potentials import DISTANCE_CENTRES
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS, torsion_bins
from rawmsa_plugin.structures.geometry import backbone_torsions, bond_angle, dihedral

_TOLERANCE, _NEAR, _SEPARATION = 2.0, 15.0, 6  # A, A and residues
_LEAST_PAIRS = 4
_CHAIN_LINK, _SHARPNESS = 0.3, 4  # the conductance between bonded residues; the power that makes unsure pairs none


def graph_of(atoms: Tensor, prediction: Prediction) -> Graph:
    """The graph of L x 5 x 3 atoms."""
    tokens = torch.from_numpy(tokenize(np.frombuffer(prediction.sequence.encode(), np.uint8)))
    return Graph.of(atoms, tokens.to(atoms.device), prediction.chain_lengths)


def contact_distances(atoms: Floats, sequence: str) -> Floats:
    """L x L distances between CBs, with CA for a residue that has none."""
    points = np.where(np.isin(list(sequence), ["G", "X"])[:, None], atoms[:, CA], atoms[:, CB])
    return cdist(points, points).astype(np.float32)


def chances_right(contacts: Contacts, distances: Floats) -> Floats:
    """L x L chances that each distance is right within 2 A; without distributions, those of the contacts made."""
    if contacts.dist is None:
        return contacts.contact * (distances < CONTACT_DISTANCE + _TOLERANCE / 2)
    chances, (i, j) = np.zeros_like(distances), np.nonzero(distances < DISTANCE_EDGES[-1] - _TOLERANCE)
    chances[i, j] = _mass_within(contacts.dist[i, j], distances[i, j], _TOLERANCE)
    return chances


def resistances(chances: Floats, chain_lengths: tuple[int, ...]) -> Floats:
    """L x L effective resistances, if each pair conducts as surely as its distance is right.

    In an elastic network they are the variances of the residues' relative places. So they are large between domains
    that few sure distances join.
    """
    apart = separation_map(chain_lengths)
    conductance = np.where(apart > 2, chances**_SHARPNESS, _CHAIN_LINK * (apart == 1)).astype(np.float64) + 1e-7
    laplacian = np.diag(conductance.sum(1)) - conductance + 1 / len(chances)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(torch.from_numpy(laplacian))).numpy()
    return (inverse.diagonal() + inverse.diagonal()[:, None] - 2 * inverse).clip(min=0).astype(np.float32)


def evidence_of(graph: Graph, prediction: Prediction) -> Evidence:
    """What the prediction lacks counts as zeros."""
    atoms, neighbours, contacts = graph.atoms.cpu(), graph.neighbours.cpu().numpy(), prediction.require_contacts()
    distances = contact_distances(atoms.numpy(), prediction.sequence)
    parts = _of_residues(atoms, prediction, distances), _of_edges(atoms, neighbours, contacts, distances)
    return Evidence._make(torch.from_numpy(each.astype(np.float32)).to(graph.atoms.device) for each in parts)


def _mass_within(distributions: Floats, distances: Floats, tolerance: float) -> Floats:
    share = ((tolerance - np.abs(DISTANCE_CENTRES.astype(np.float32) - distances[..., None])) * 2 + 0.5).clip(0, 1)
    return (distributions[..., 1:] * share).sum(-1)


def _turn_to(bins: Floats, centres: Floats, angles: Tensor) -> list[Floats]:
    """The mean cosine and sine of the turn from each angle to its predicted values, whose centres are in degrees."""
    radians, own = np.radians(centres), angles.numpy()
    turn = np.nan_to_num((bins @ np.cos(radians) + 1j * (bins @ np.sin(radians))) * np.exp(-1j * own))
    return [2 * turn.real - 1, 4 * turn.imag]


def _of_residues(atoms: Tensor, prediction: Prediction, distances: Floats) -> Floats:
    contacts, length = prediction.require_contacts(), len(distances)
    apart = separation_map(prediction.chain_lengths) >= _SEPARATION
    chances, near, wished = chances_right(contacts, distances), apart & (distances < _NEAR), contacts.contact * apart
    agreement = [
        4 * (chances * near).sum(1) / np.maximum(near.sum(1), _LEAST_PAIRS) - 2,
        np.log1p(near.sum(1)) - 3,
        np.log1p(wished.sum(1)),
        2 * np.log1p((wished * (distances > CONTACT_DISTANCE + _TOLERANCE)).sum(1)),
        3 * contacts.residue_reliability - 1.5,
    ]
    of_chain = [np.full(length, each.mean()) for each in agreement]
    given = [np.full(length, float(each is not None)) for each in (contacts.dist, prediction.ss, prediction.rsa)]
    states: list[Floats] = [np.zeros(length)] * 7
    if prediction.ss is not None:
        states = list(2 * prediction.ss.ss3.T)
        for name, angles in zip(TORSION_ATOMS, backbone_torsions(atoms[:, :3]), strict=True):
            states += _turn_to(torsion_bins(prediction.ss, name), TORSION_CENTRES, angles)
    exposure = np.zeros(length) if prediction.rsa is None else 4 * prediction.rsa.rsa - 1
    size = np.full(length, np.log(np.clip(length, 50, 200) / 100))
    return np.stack([*agreement, *of_chain, *given, *states, exposure, size], -1)


def _of_edges(atoms: Tensor, j: np.ndarray, contacts: Contacts, distances: Floats) -> Floats:
    i = np.broadcast_to(np.arange(len(j))[:, None], j.shape)
    columns = [2 * contacts.contact[i, j]]
    if contacts.dist is not None:
        bins, own = contacts.dist[i, j].astype(np.float32), distances[i, j]
        near = bins[..., 1:].sum(-1) + 1e-6
        mean = bins[..., 1:] @ DISTANCE_CENTRES / near
        spread = np.sqrt((bins[..., 1:] @ DISTANCE_CENTRES**2 / near - mean**2).clip(min=0.02))
        shorter, here, longer = (np.log(_mass_within(bins, own + step, 0.5) + 0.01) for step in (-0.75, 0, 0.75))
        columns += [2 * near - 1, np.arcsinh(2 * (mean - own)), np.log(spread), here + 1.5, longer - shorter]
        columns += [3 * _mass_within(bins, own, tolerance) - 1.5 for tolerance in (1.0, _TOLERANCE)]
        columns += [np.tanh(own - DISTANCE_CENTRES[bins[..., 1:].argmax(-1)])]
    if contacts.omega is not None and contacts.theta is not None and contacts.phi is not None:
        around, half = np.arange(-172.5, 180, 15), np.arange(7.5, 180, 15)
        n, ca, cb = (atoms[:, slot] for slot in (N, CA, CB))
        i = i.copy()
        columns += _turn_to(contacts.omega[i, j, 1:], around, dihedral(ca[i], cb[i], cb[j], ca[j]))
        for a, b in ((i, j), (j, i)):
            columns += _turn_to(contacts.theta[a, b, 1:], around, dihedral(n[a], ca[a], cb[a], cb[b]))
            columns += _turn_to(contacts.phi[a, b, 1:], half, bond_angle(ca[a], cb[a], cb[b]))
    return np.stack(columns + [np.zeros(j.shape)] * (EDGE_EVIDENCE - len(columns)), -1)
