"""The forms that a term of the folding energy takes. Each scores distances, angles or dihedrals, in A and radians."""

import math
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_hooks.scales import Floats


class Term(Protocol):
    """Scores K quantities. Their atoms are the columns of `places`, which has two, three or four rows."""

    @property
    def places(self) -> Tensor: ...

    def __call__(self, values: Tensor) -> Tensor: ...


def wrapped(angle: Tensor) -> Tensor:
    """The same angles, from -pi to pi."""
    return (angle + math.pi) % math.tau - math.pi


@dataclass(frozen=True)
class Springs:
    """Flat within `tolerance` of each target, and then quadratic."""

    places: Tensor
    target: Tensor | float
    stiffness: Tensor | float
    tolerance: Tensor | None = None

    def __call__(self, values: Tensor) -> Tensor:
        away = wrapped(values - self.target) if len(self.places) == 4 else values - self.target
        if self.tolerance is not None:
            away = F.relu(away.abs() - self.tolerance)
        return (self.stiffness * away.square()).sum()


@dataclass(frozen=True)
class Floors:
    """Quadratic below each floor."""

    places: Tensor
    floor: Tensor

    def __call__(self, values: Tensor) -> Tensor:
        return F.relu(self.floor - values).square().sum()


@dataclass(frozen=True)
class Table:
    """Tabulated energies, smoothed as a quadratic B-spline."""

    places: Tensor
    coefficients: Tensor  # 3 x (rows x size): the value, the slope and the curvature at each point of the grid
    starts: Tensor  # where each quantity's row begins
    first: float
    step: float
    size: int
    weight: float

    @classmethod
    def of(cls, places: Tensor, grid: Floats, energy: Floats, weight: float) -> Self:
        """From K x G energies on an even grid, which for dihedrals goes once around."""
        padded = np.pad(energy, ((0, 0), (1, 1)), "wrap" if len(places) == 4 else "edge")
        before, at, after = padded[:, :-2], padded[:, 1:-1], padded[:, 2:]
        parts = [(before + 6 * at + after) / 8, (after - before) / 2, (before + after) / 2 - at]
        coefficients = torch.from_numpy(np.stack(parts, dtype=np.float32)).flatten(1).to(places.device)
        starts = torch.arange(len(energy), device=places.device) * len(grid)
        return cls(places, coefficients, starts, float(grid[0]), float(grid[1] - grid[0]), len(grid), weight)

    def sample(self, part: int, parts: int) -> Self:
        """One of so many interleaved parts, weighed to stand for the whole."""
        places, starts = self.places[:, part::parts].contiguous(), self.starts[part::parts].contiguous()
        return replace(self, places=places, starts=starts, weight=self.weight * parts)

    def __call__(self, values: Tensor) -> Tensor:
        with torch.no_grad():
            place = (values - self.first).div_(self.step)
            inside = place.clamp(-0.4999, self.size - 0.5001)
            nearest = inside.round()
            value, slope, curve = self.coefficients.gather(1, nearest.long().add_(self.starts).expand(3, -1))
            offset = inside - nearest
            curve = curve * offset
            derivative = slope.add(curve, alpha=2).mul_(inside == place).mul_(self.weight / self.step)
            constant = self.weight * value.addcmul(offset, slope + curve).sum() - derivative @ values
        return derivative @ values + constant  # the tangent has the same value and gradient, and is cheaper to derive


@dataclass(frozen=True)
class Wells:
    """The energy of Student's t distribution. It levels off, so that a target far out of reach pulls little."""

    places: Tensor
    target: Tensor | float
    spread: Tensor | float
    weight: Tensor

    def __call__(self, values: Tensor) -> Tensor:
        return self.weight @ (((values - self.target) / self.spread).square() / 3 + 1).log()
