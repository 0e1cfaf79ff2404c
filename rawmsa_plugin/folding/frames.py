"""Residues as rigid bodies. Lengths are in A, and the ideal values are those of Engh and Huber (1991)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from rawmsa_plugin.structures.geometry import ideal_cb

ATOMS = ("N", "CA", "C", "CB", "O")
N, CA, C, CB, O = range(5)  # noqa: E741
PEPTIDE_BOND, ANGLE_AT_C, ANGLE_AT_N = 1.329, math.radians(116.2), math.radians(121.7)
N_CA, CA_C, _ANGLE_AT_CA, _C_O = 1.458, 1.525, math.radians(111.2), 1.231

with torch.inference_mode(False):  # whatever mode the first caller is in
    _N = [N_CA * math.cos(_ANGLE_AT_CA), N_CA * math.sin(_ANGLE_AT_CA), 0]
    _BACKBONE = torch.tensor([_N, [0, 0, 0], [CA_C, 0, 0]], dtype=torch.float32, device="cpu")
    _RESIDUE = torch.cat([_BACKBONE, ideal_cb(_BACKBONE)[None]])
_LEVER = 2.0  # the length of the two axes: with it, a step turns a residue's atoms about as far as it shifts them


def frames_of(backbone: Tensor) -> Tensor:
    """L x 3 x 3 atoms -> L x 3 x 3 free parameters: each residue's CA, and two vectors that span its plane."""
    n, ca, c = backbone.unbind(-2)
    return torch.stack([ca, *(_LEVER * axis for axis in axes_of(c - ca, n - ca)[:2])], -2)


def axes_of(along: Tensor, across: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Orthonormal axes, of which the first two span the plane of these vectors."""
    x = F.normalize(along, dim=-1)
    z = F.normalize(torch.linalg.cross(x, across), dim=-1)
    return x, torch.linalg.cross(z, x), z


def atoms_of(frames: Tensor) -> Tensor:
    """Return L x 5 x 3 coordinates in the order `ATOMS`. Each O lies in its peptide's plane."""
    origin, along, across = frames.unbind(-2)
    atoms = _RESIDUE.to(frames) @ torch.stack(axes_of(along, across), -2) + origin[:, None]
    n, ca, c, _ = atoms.unbind(1)
    from_next = torch.cat([c[:-1] - n[1:], n[-1:] - ca[-1:]])
    oxygen = c + _C_O * F.normalize(F.normalize(c - ca, dim=-1) + F.normalize(from_next, dim=-1), dim=-1)
    return torch.cat([atoms, oxygen[:, None]], 1)


def build_chain(phi: Tensor, psi: Tensor) -> Tensor:
    """Return the L x 3 x 3 backbone with ideal trans peptides and these torsions, in radians."""

    def extend(a: Tensor, b: Tensor, c: Tensor, bond: float, angle: float, torsion: float) -> Tensor:
        x, y, z = axes_of(c - b, a - b)
        return c + bond * (math.sin(angle) * (math.cos(torsion) * y + math.sin(torsion) * z) - math.cos(angle) * x)

    atoms = list(_BACKBONE)
    for before, own in zip(psi.tolist()[:-1], phi.tolist()[1:], strict=True):
        for step in ((PEPTIDE_BOND, ANGLE_AT_C, before), (N_CA, ANGLE_AT_N, math.pi), (CA_C, _ANGLE_AT_CA, own)):
            atoms.append(extend(atoms[-3], atoms[-2], atoms[-1], *step))
    return torch.stack(atoms).view(-1, 3, 3)
