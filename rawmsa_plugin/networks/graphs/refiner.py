"""The `refiner` network: from a folded backbone and its prediction, how the model errs and how far to trust it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rawmsa_hooks.scales import TORSION_BINS
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.graphs.elastic import ElasticNetwork, on_both_ends
from rawmsa_plugin.networks.graphs.geometry import (
    EDGE_FEATURES,
    NODE_FEATURES,
    Graph,
    features_of,
    of_neighbours,
    residue_axes,
)
from rawmsa_plugin.networks.graphs.layers import GraphConfig, GraphStack

NODE_EVIDENCE, EDGE_EVIDENCE = 22, 19
RAMACHANDRAN_CLASSES = ("general", "glycine", "proline", "before proline", "isoleucine or valine")
MOST_ALIGNED_ERROR = 31.75  # A, as in AlphaFold's files
_OWN_STEP = 0.3  # A for each unit of a head's output
_SIDEWAYS, _ANCHOR, _LEAST_ANCHOR = 0.05, 0.1, 0.02  # stiffnesses, beside about 1 along an edge


class RefinerConfig(GraphConfig, frozen=True, kw_only=True):
    """`lddt_offset` is added to the log odds of lDDT. It is fitted on proteins that `joint` has not seen."""

    lddt_offset: float = 0.0


class Evidence(NamedTuple):
    """How the model agrees with the prediction: L x `NODE_EVIDENCE` and L x K x `EDGE_EVIDENCE`."""

    nodes: Tensor
    edges: Tensor


class Corrections(NamedTuple):
    """What the network expects of the true structure."""

    atoms: Tensor  # L x 5 x 3
    hydrogen_bond: Tensor  # L x K log odds, from the residue's N to its neighbour's O
    cis: Tensor  # L log odds, of the peptide bond before each residue
    lddt: Tensor  # L log odds


class RefinerNetwork(Network):
    """It says how much longer or shorter each edge should be, and how surely. The residues then give way as one body.

    Attributes
    ----------
    ramachandran
        For each of `RAMACHANDRAN_CLASSES`, the negative log density of phi and psi in the training chains.
    """

    heads = ()
    ramachandran: Tensor

    def __init__(self, config: RefinerConfig) -> None:
        super().__init__()
        self.config = config
        self.stack = GraphStack(NODE_FEATURES + NODE_EVIDENCE, EDGE_FEATURES + EDGE_EVIDENCE, config)
        self.node_head, self.ends = nn.Linear(config.node, 6 * 3 + 3), nn.Linear(config.node, 2 * config.edge)
        self.inner, self.edge_head = nn.Linear(config.edge, config.edge), nn.Linear(config.edge, 7)
        for head in (self.node_head, self.edge_head):
            nn.init.zeros_(head.weight)
            nn.init.zeros_(head.bias)
        self.head_of_pairs = nn.Parameter(torch.zeros(3, 5))
        self.register_buffer("ramachandran", torch.zeros(len(RAMACHANDRAN_CLASSES), TORSION_BINS, TORSION_BINS))

    def forward(self, graph: Graph, evidence: Evidence) -> Corrections:
        nodes, edges = (torch.cat(both, -1) for both in zip(features_of(graph), evidence, strict=True))
        nodes, edges = self.stack(nodes, edges, graph.neighbours)
        own, other = self.ends(nodes).chunk(2, -1)
        edges = nn.functional.silu(self.inner(edges) + own[:, None] + of_neighbours(other, graph.neighbours))
        bonds, mechanics = self.edge_head(edges).float().split([1, 6], -1)
        steps, anchors, cis, lddt = self.node_head(nodes).float().split([6 * 3, 1, 1, 1], -1)
        with torch.autocast(nodes.device.type, enabled=False):
            whole, of_atoms = (_OWN_STEP * steps.unflatten(1, (6, 3)) @ residue_axes(graph.atoms)).split([1, 5], 1)
            shifts = _shifts(graph, mechanics, anchors[:, 0], whole[:, 0])
            atoms = graph.atoms + shifts[:, None] + of_atoms / 2
        return Corrections(atoms=atoms, hydrogen_bond=2 * bonds[..., 0] - 4, cis=cis[:, 0] - 3, lddt=lddt[:, 0] + 1)

    def aligned_error(self, lddt: Tensor, distances: Tensor, resistances: Tensor) -> Tensor:
        """L x L: how far residue j is expected to be off, in A, when the model is aligned on residue i.

        The squares of three errors add up. Each is a product of powers of both residues' lDDT, their distance, and the
        resistance between them in the network of well-predicted distances.
        """
        unsure = (1.02 - lddt).log()
        log_distance, log_resistance = (distances / 10 + 0.1).log(), (resistances + 0.01).log()
        starts = self.head_of_pairs.new_tensor([[2, 1, 0, 1, 0], [1.5, 0, 1, 0, 0], [1.5, 0, 0, 0.5, 0.7]])
        squared = torch.zeros_like(distances)
        for scale, of_i, of_j, of_distance, of_resistance in starts + self.head_of_pairs:
            exponent = scale + of_i * unsure[:, None] + of_j * unsure + of_distance * log_distance
            squared = squared + (2 * (exponent + of_resistance * log_resistance)).exp()
        return MOST_ALIGNED_ERROR * (squared.sqrt() / MOST_ALIGNED_ERROR).tanh()


def _shifts(graph: Graph, mechanics: Tensor, anchors: Tensor, pushes: Tensor) -> Tensor:
    """How each residue moves. An edge's `mechanics` are two stiffnesses, a shortening, and a pull in any direction."""
    trace, neighbours, softplus = graph.atoms[:, 1], graph.neighbours, nn.functional.softplus
    directions = nn.functional.normalize(of_neighbours(trace, neighbours) - trace[:, None], dim=-1)
    along, any_way = softplus(mechanics[..., 0]), _SIDEWAYS * softplus(mechanics[..., 1])
    pulls = 0.5 * (along * mechanics[..., 2])[..., None] * directions
    pulls = pulls + any_way[..., None] * (mechanics[..., 3:] @ residue_axes(graph.atoms))
    springs = ElasticNetwork(neighbours, directions, along, any_way, _LEAST_ANCHOR + _ANCHOR * softplus(anchors))
    return springs.give_way(on_both_ends(pulls, neighbours) + pushes)
