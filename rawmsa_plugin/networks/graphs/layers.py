"""Message passing between residues."""

import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_plugin._util.configs import Config, Share, Size
from rawmsa_plugin.networks.graphs.geometry import NEIGHBOURS, of_neighbours


class GraphConfig(Config, frozen=True, kw_only=True):
    """The widths of the residues' and the edges' features, and the number of rounds of messages."""

    node: Size = 96
    edge: Size = 48
    rounds: Size = 4
    dropout: Share = 0.1


class _Round(nn.Module):
    """Updates each edge from its two residues, and then each residue from its edges."""

    def __init__(self, config: GraphConfig) -> None:
        super().__init__()
        node, edge = config.node, config.edge
        self.norm, self.ends = nn.LayerNorm(node), nn.Linear(node, 2 * edge)
        self.inner, self.update = nn.Linear(edge, edge, bias=False), nn.Linear(edge, edge, bias=False)
        self.gather = nn.Linear(edge, node)
        self.mix = nn.Sequential(
            nn.LayerNorm(node),
            nn.Linear(node, 2 * node),
            nn.GELU(),
            nn.Dropout(config.dropout),
            nn.Linear(2 * node, node),
        )

    def forward(self, nodes: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        own, other = self.ends(self.norm(nodes)).chunk(2, -1)
        hidden = F.silu(self.inner(edges) + own[:, None] + of_neighbours(other, neighbours))
        edges = edges + self.update(hidden)
        nodes = nodes + self.gather((hidden * edges).sum(1) * (2 / NEIGHBOURS))
        return nodes + self.mix(nodes), edges


class GraphStack(nn.Module):
    """L x `node_inputs` and L x K x `edge_inputs` features in; normalised residue features and edge features out."""

    def __init__(self, node_inputs: int, edge_inputs: int, config: GraphConfig) -> None:
        super().__init__()
        self.nodes, self.edges = nn.Linear(node_inputs, config.node), nn.Linear(edge_inputs, config.edge)
        self.rounds = nn.ModuleList(_Round(config) for _ in range(config.rounds))
        self.norm = nn.LayerNorm(config.node)

    def forward(self, nodes: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        nodes, edges = self.nodes(nodes), self.edges(edges)
        for each in self.rounds:
            nodes, edges = each(nodes, edges, neighbours)
        return self.norm(nodes), edges
