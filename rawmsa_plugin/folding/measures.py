"""Distances, angles and dihedrals between numbered atoms, with their derivatives in closed form.

This is the inner loop of folding. Coordinates lie along the first axis here, 3 x N, where PyTorch adds and multiplies
them several times as fast as along the last.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_TINY = 1e-4  # keeps the derivatives finite where atoms coincide or lie on one line
Measured = tuple[Tensor, list[Tensor]]
"""K values, and their 3 x K derivatives by each atom's position."""


def measure(atoms: Tensor, places: Tensor) -> Tensor:
    """Distances, angles or dihedrals of 3 x N atoms, by whether `places` has two, three or four rows."""
    return _Measure.apply(atoms, places)


class _Measure(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, atoms: Tensor, places: Tensor) -> Tensor:
        context.index, context.shape = places.flatten().expand(3, -1), atoms.shape
        points = atoms.gather(1, context.index).view(3, *places.shape)
        values, context.derivatives = _MEASURES[len(places)](*points.unbind(1))
        return values

    @staticmethod
    def backward(context: Any, *slopes: Tensor) -> tuple[Tensor, None]:
        gradients = torch.stack(context.derivatives, 1).mul_(slopes[0]).flatten(1)
        return gradients.new_zeros(context.shape).scatter_add_(1, context.index, gradients), None


def _dot(u: Tensor, v: Tensor) -> Tensor:
    return (u * v).sum(0)


def _distance(a: Tensor, b: Tensor) -> Measured:
    direction = a - b
    length = _dot(direction, direction).add_(_TINY**2).sqrt_()
    direction /= length
    return length, [direction, -direction]


def _angle(a: Tensor, b: Tensor, c: Tensor) -> Measured:
    u, v = a - b, c - b
    uu, vv, uv = _dot(u, u).add_(_TINY), _dot(v, v).add_(_TINY), _dot(u, v)
    area = (uu * vv).addcmul_(uv, uv, value=-1).clamp_(min=_TINY).sqrt_()
    by_a = (u * (uv / uu)).sub_(v).div_(area)
    by_c = (v * (uv / vv)).sub_(u).div_(area)
    return torch.atan2(area, uv), [by_a, (by_a + by_c).neg_(), by_c]


def _dihedral(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Measured:
    """The derivatives are those of Blondel and Karplus (1996)."""
    u, axis, w = b - a, c - b, d - c
    first, second = torch.linalg.cross(u, axis, dim=0), torch.linalg.cross(axis, w, dim=0)
    squared = _dot(axis, axis).add_(_TINY)
    length = squared.sqrt()
    value = torch.atan2(_dot(u, second).mul_(length), _dot(first, second))
    by_a = first.mul_(-length / _dot(first, first).add_(_TINY))
    by_d = second.mul_(length / _dot(second, second).add_(_TINY))
    levered = (by_d * _dot(w, axis)).addcmul_(by_a, _dot(u, axis), value=-1).div_(squared)
    return value, [by_a, levered - by_a, (levered + by_d).neg_(), by_d]


_MEASURES: dict[int, Callable[..., Measured]] = {2: _distance, 3: _angle, 4: _dihedral}
