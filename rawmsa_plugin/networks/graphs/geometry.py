"""What a graph network sees of a backbone. Nothing here changes when the backbone is moved or turned."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks.chains import positions
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.layers import one_hot
from rawmsa_plugin.structures.geometry import axes_of, backbone_torsions

NEIGHBOURS = 28
NODE_FEATURES, EDGE_FEATURES = PAD + 8, 59
SPANS = ((1, 1), (3, 3), (0, 4), (4, 0), (3, 4))
"""The slots of the distances that each edge holds: CA-CA, CB-CB, N-O, O-N and CB-O."""
_SHELLS = ((4.0, 1.25, 8), (3.5, 1.25, 8), (2.8, 0.9, 4), (2.8, 0.9, 4), (3.2, 1.2, 4))  # first radius, step, number
_CHAIN_JUMP, _NEAR_IN_CHAIN = 200, 5


class Graph(NamedTuple):
    """L residues with K neighbours each. Several chains may be joined into one graph."""

    atoms: Tensor  # L x 5 x 3: N, CA, C, CB and O
    tokens: Tensor  # L
    neighbours: Tensor  # L x K
    offsets: Tensor  # L x K, along the chain

    @classmethod
    def of(cls, atoms: Tensor, tokens: Tensor, chain_lengths: Sequence[int] = ()) -> "Graph":
        """Join each residue to those whose CB is nearest to its own."""
        points = atoms[:, 3] - atoms[:, 3].mean(0)
        distances = torch.cdist(points, points).fill_diagonal_(torch.inf)
        neighbours = distances.topk(min(NEIGHBOURS, len(atoms) - 1), largest=False).indices
        places = torch.from_numpy(positions(chain_lengths or [len(atoms)], _CHAIN_JUMP)).to(atoms.device)
        return cls(atoms, tokens.long(), neighbours, places[neighbours] - places[:, None])

    @classmethod
    def joined(cls, graphs: Sequence["Graph"]) -> "Graph":
        """One graph of several that have equally many neighbours."""
        shifted, start = [], 0
        for graph in graphs:
            shifted.append(graph._replace(neighbours=graph.neighbours + start))
            start += len(graph.atoms)
        return cls._make(map(torch.cat, zip(*shifted, strict=True)))


def of_neighbours(values: Tensor, neighbours: Tensor) -> Tensor:
    """L x ... values -> L x K x ... values of each residue's neighbours."""
    return values.index_select(0, neighbours.flatten()).unflatten(0, neighbours.shape)


def residue_axes(atoms: Tensor) -> Tensor:
    """L x 3 x 3, with an axis in each row."""
    return torch.stack(axes_of(atoms[:, 2] - atoms[:, 1], atoms[:, 0] - atoms[:, 1]), -2)


def span_lengths(atoms: Tensor, neighbours: Tensor) -> Tensor:
    """L x K x len(SPANS) distances."""
    own, other = (list(slots) for slots in zip(*SPANS, strict=True))
    return (of_neighbours(atoms[:, other], neighbours) - atoms[:, None, own]).norm(dim=-1)


def _node_features(graph: Graph) -> Tensor:
    """Each residue's kind, and its torsions, which are zeros at the end of a chain."""
    torsions = torch.stack(backbone_torsions(graph.atoms[:, :3]), -1)
    harmonics = torch.cat([torsions, 2 * torsions], -1)
    return torch.cat([2 * one_hot(graph.tokens), harmonics.sin().nan_to_num(), harmonics.cos().nan_to_num()], -1)


def features_of(graph: Graph) -> tuple[Tensor, Tensor]:
    """L x `NODE_FEATURES` and L x K x `EDGE_FEATURES`, in float32 whatever precision the network runs in."""
    with torch.autocast(graph.atoms.device.type, enabled=False):
        return _node_features(graph), _edge_features(graph)


def _edge_features(graph: Graph) -> Tensor:
    """Where each neighbour lies in the residue's frame, which way it points, and how far along the chain it is."""
    atoms, axes = graph.atoms, residue_axes(graph.atoms)
    away = of_neighbours(atoms, graph.neighbours) - atoms[:, None, 1:2]
    local = (away.flatten(1, 2) @ axes.mT).view_as(away)
    ca, distance = local[:, :, 1], local[:, :, 1].norm(dim=-1, keepdim=True).clamp(min=3)
    pointing = (local[:, :, [0, 3, 4]] - ca[:, :, None]).flatten(2) / 1.5
    cb = local[:, :, 3] - (atoms[:, None, 3] - atoms[:, None, 1]) @ axes.mT
    closeness = 5 * cb / cb.square().sum(-1, keepdim=True).clamp(min=9)
    lengths = span_lengths(atoms, graph.neighbours)
    shells = [
        2 * (1 - ((lengths[..., span, None] - first) / step - torch.arange(count, device=atoms.device)).abs()).relu()
        for span, (first, step, count) in enumerate(_SHELLS)
    ]
    near = F.one_hot(graph.offsets.clamp(-_NEAR_IN_CHAIN, _NEAR_IN_CHAIN) + _NEAR_IN_CHAIN, 2 * _NEAR_IN_CHAIN + 1)
    along = graph.offsets.abs().clamp(max=64).float().log()[..., None] / 2 - 1
    return torch.cat([ca / 5, ca / distance, 2 * closeness, pointing, distance / 4 - 2, *shells, 2 * near, along], -1)
