"""Backbone geometry on tensors, in A and radians. A backbone is (..., L, 3, 3): N, CA and C of each residue."""

import torch
from torch import Tensor

from rawmsa_hooks.scales import Floats


def dihedral(a: Tensor, b: Tensor, c: Tensor, d: Tensor) -> Tensor:
    """The torsion about b-c, from -pi to pi."""
    u, v, w = torch.broadcast_tensors(b - a, c - b, d - c)
    first, second = torch.linalg.cross(u, v), torch.linalg.cross(v, w)
    return torch.atan2((u * second).sum(-1) * v.norm(dim=-1), (first * second).sum(-1))


def bond_angle(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
    """The angle at b, from 0 to pi."""
    u, v = torch.broadcast_tensors(a - b, c - b)
    return torch.atan2(torch.linalg.cross(u, v).norm(dim=-1), (u * v).sum(-1))


def axes_of(along: Tensor, across: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Orthonormal axes, of which the first two span the plane of these vectors."""
    x = along / along.norm(dim=-1, keepdim=True).clamp(min=1e-6)
    normal = torch.linalg.cross(x, across)
    z = normal / normal.norm(dim=-1, keepdim=True).clamp(min=1e-6)
    return x, torch.linalg.cross(z, x), z


def ideal_cb(backbone: Tensor) -> Tensor:
    """Where each residue's CB would lie with ideal geometry, (..., L, 3); for glycine, trRosetta's virtual CB."""
    n, ca, c = backbone.unbind(-2)
    u, v = ca - n, c - ca
    return ca - 0.58273431 * torch.linalg.cross(u, v) + 0.56802827 * u - 0.54067466 * v


def backbone_torsions(backbone: Tensor) -> tuple[Tensor, Tensor]:
    """Phi and psi, each (..., L); NaN at the ends of the chain and beside a break."""
    n, ca, c = backbone.unbind(-2)
    previous_c = c.roll(1, -2)
    bonded = (previous_c - n).norm(dim=-1) < 2
    bonded[..., :1].fill_(False)
    phi, psi = dihedral(previous_c, n, ca, c), dihedral(n, ca, c, n.roll(-1, -2))
    return phi.where(bonded, torch.nan), psi.where(bonded.roll(-1, -1), torch.nan)


def pair_distances(backbone: Tensor, glycine: Tensor) -> Tensor:
    """Distances between ideal CBs, with CA where `glycine` is true, (..., L, L)."""
    site = torch.where(glycine[..., None], backbone[..., 1, :], ideal_cb(backbone))
    return (site.unsqueeze(-2) - site.unsqueeze(-3)).norm(dim=-1)


def pair_orientations(backbone: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """trRosetta's omega, theta and phi, each (..., L, L), with an ideal CB for every residue."""
    n, ca, cb = (atom.unsqueeze(-2) for atom in (backbone[..., 0, :], backbone[..., 1, :], ideal_cb(backbone)))
    other_ca, other_cb = ca.transpose(-2, -3), cb.transpose(-2, -3)
    return dihedral(ca, cb, other_cb, other_ca), dihedral(n, ca, cb, other_cb), bond_angle(ca, cb, other_cb)


def true_distances(backbone: Floats, sequence: str) -> Floats:
    """L x L distances between ideal CBs, with CA for glycine; NaN where a residue is unknown."""
    return pair_distances(torch.tensor(backbone), torch.tensor([letter == "G" for letter in sequence])).numpy()
