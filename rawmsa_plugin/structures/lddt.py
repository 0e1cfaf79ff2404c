"""The local distance difference test (Mariani et al., 2013), on CA atoms."""

import torch
from torch import Tensor

REACH, _TOLERANCES = 15.0, (0.5, 1.0, 2.0, 4.0)  # A


def preserved_distances(model: Tensor, native: Tensor) -> tuple[Tensor, Tensor]:
    """For each of L residues, how many of its native distances the model keeps, and how many it has.

    Their ratio is the residue's lDDT, and the ratio of their sums the model's. A native residue may be NaN.
    """
    own, true = ((points[:, None] - points).norm(dim=-1) for points in (model, native))
    counted = (true < REACH).fill_diagonal_(False)
    kept = torch.stack([(own - true).abs() < tolerance for tolerance in _TOLERANCES]).float().mean(0)
    return (kept * counted).sum(1), counted.sum(1)
