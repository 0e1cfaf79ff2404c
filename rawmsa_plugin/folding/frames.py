"""Residues as rigid bodies. Lengths are in A, and the ideal values are those of Engh and Huber (1991)."""

import math

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks.scales import Floats
from rawmsa_plugin.structures.geometry import axes_of, ideal_cb

N, CA, C, CB, O = range(5)  # noqa: E741
PEPTIDE_BOND, ANGLE_AT_C, ANGLE_AT_N = 1.329, math.radians(116.5), math.radians(121.7)
N_CA, CA_C, C_O, _ANGLE_AT_CA = 1.458, 1.525, 1.231, math.radians(111.2)
_LEAN = 1.025  # O is a degree nearer to CA than to the next N
_LEVER = 2.0  # the length of the two axes: with it, a step turns a residue's atoms about as far as it shifts them

_N = [N_CA * math.cos(_ANGLE_AT_CA), N_CA * math.sin(_ANGLE_AT_CA), 0]
_BACKBONE = np.array([_N, [0, 0, 0], [CA_C, 0, 0]])
RESIDUE = np.vstack([_BACKBONE, ideal_cb(torch.from_numpy(_BACKBONE)).numpy(), [0, 0, 0]])
"""N, CA, C and CB in a residue's own frame, and a place for O, which follows from the next residue."""


def frames_of(backbone: Tensor) -> Tensor:
    """L x 3 x 3 atoms -> L x 3 x 3 free parameters: each residue's CA, and two vectors that span its plane."""
    n, ca, c = backbone.unbind(-2)
    return straightened(torch.stack([ca, c - ca, n - ca], -2))


def straightened(frames: Tensor) -> Tensor:
    """The same frames, with their two vectors at a right angle and of their usual length."""
    origin, along, across = frames.unbind(-2)
    return torch.stack([origin, *(_LEVER * axis for axis in axes_of(along, across)[:2])], -2)


def placed(local: Tensor, frames: Tensor) -> Tensor:
    """Move L x slots x 3 atoms from their residues' own frames to where `frames` puts them."""
    origin, along, across = frames.unbind(-2)
    return torch.baddbmm(origin[:, None], local, torch.stack(axes_of(along, across), -2))


def with_oxygens(atoms: Tensor, is_last: Tensor) -> Tensor:
    """Put each O in its peptide's plane. `is_last`, L x 1, marks the residues that end a chain."""
    before, _, after = atoms.split([O, 1, atoms.shape[1] - O - 1], 1)
    n, ca, c, _ = before.unbind(1)
    from_next = torch.where(is_last, n - ca, c - n.roll(-1, 0))
    outward = (c - ca) / (_LEAN * CA_C) + from_next / from_next.norm(dim=-1, keepdim=True).clamp(min=1e-3)
    oxygen = c + outward * (C_O / outward.norm(dim=-1, keepdim=True).clamp(min=1e-3))
    return torch.cat([before, oxygen[:, None], after], 1)


def ideal_atoms(backbone: Tensor) -> Tensor:
    """Lay ideal residues onto one chain's L x 3 x 3 backbone, and return their L x 5 x 3 atoms."""
    is_last = torch.arange(1, len(backbone) + 1)[:, None] == len(backbone)
    return with_oxygens(
        placed(backbone.new_tensor(RESIDUE).expand(len(backbone), -1, -1), frames_of(backbone)), is_last
    )


def next_atom(a: Floats, b: Floats, c: Floats, bond: float, angle: float, dihedral: float) -> Floats:
    """The atom that follows a, b and c at this bond length, and this angle and dihedral in radians."""
    x = (c - b) / np.linalg.norm(c - b)
    y = (a - b) - (a - b) @ x * x
    y /= np.linalg.norm(y)
    z = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    return c + bond * (math.sin(angle) * (math.cos(dihedral) * y + math.sin(dihedral) * z) - math.cos(angle) * x)


def build_chain(phi: Floats, psi: Floats) -> Tensor:
    """Return the L x 3 x 3 backbone with ideal trans peptides and these torsions, in radians."""
    atoms: list[Floats] = list(_BACKBONE)
    for before, own in zip(psi.tolist()[:-1], phi.tolist()[1:], strict=True):
        for step in ((PEPTIDE_BOND, ANGLE_AT_C, before), (N_CA, ANGLE_AT_N, math.pi), (CA_C, _ANGLE_AT_CA, own)):
            atoms.append(next_atom(atoms[-3], atoms[-2], atoms[-1], *step))
    return torch.from_numpy(np.array(atoms, np.float32)).view(-1, 3, 3)
