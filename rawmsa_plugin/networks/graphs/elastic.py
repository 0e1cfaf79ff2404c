"""An elastic network: how far each residue gives way when forces act on residues that springs hold together."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from rawmsa_plugin.networks.graphs.geometry import of_neighbours

_ITERATIONS = 24
_TINY = 1e-12


class ElasticNetwork(NamedTuple):
    """A spring on each of the L x K edges, and one that ties each residue to where it is."""

    neighbours: Tensor  # L x K
    directions: Tensor  # L x K x 3, of unit length
    along: Tensor  # L x K: the stiffness against stretching an edge
    any_way: Tensor  # L x K: the stiffness against any shift between its ends
    anchors: Tensor  # L

    def give_way(self, forces: Tensor) -> Tensor:
        """The L x 3 shifts at which the springs balance these forces."""
        with torch.no_grad():
            shifts = self.solve(forces)
        if not torch.is_grad_enabled():
            return shifts
        return _AtBalance.apply(forces - self.resistance(shifts), shifts, self)

    def resistance(self, shifts: Tensor) -> Tensor:
        """The L x 3 forces that it takes to hold the residues at these shifts."""
        apart = of_neighbours(shifts, self.neighbours) - shifts[:, None]
        stretch = (apart * self.directions).sum(-1)
        tension = (self.along * stretch)[..., None] * self.directions + self.any_way[..., None] * apart
        return self.anchors[:, None] * shifts - on_both_ends(tension, self.neighbours)

    def solve(self, forces: Tensor) -> Tensor:
        """Conjugate gradients, preconditioned with each residue's mean stiffness."""
        of_edges = self.along / 3 + self.any_way
        stiffness = (self.anchors + of_edges.sum(1)).index_add(0, self.neighbours.flatten(), of_edges.flatten())[
            :, None
        ]
        shifts, unbalanced = torch.zeros_like(forces), forces
        heading = unbalanced / stiffness
        misfit = (unbalanced * heading).sum()
        for _ in range(_ITERATIONS):
            resisted = self.resistance(heading)
            step = misfit / ((heading * resisted).sum() + _TINY)
            shifts, unbalanced = shifts + step * heading, unbalanced - step * resisted
            before, misfit = misfit, (unbalanced.square() / stiffness).sum()
            heading = unbalanced / stiffness + misfit / (before + _TINY) * heading
        return shifts


def on_both_ends(pulls: Tensor, neighbours: Tensor) -> Tensor:
    """L x 3 totals, if each of L x K x 3 forces acts on its residue and its opposite on the neighbour."""
    return pulls.sum(1).index_add(0, neighbours.flatten(), pulls.flatten(0, 1), alpha=-1)


class _AtBalance(torch.autograd.Function):
    """The shifts as a function of the unbalanced forces. Their gradient costs one more solve, and no stored steps."""

    @staticmethod
    def forward(context: Any, unbalanced: Tensor, shifts: Tensor, springs: ElasticNetwork) -> Tensor:
        context.springs = ElasticNetwork._make(each.detach() for each in springs)
        return shifts.clone()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.springs.solve(gradients[0]), None, None
