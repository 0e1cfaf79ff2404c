"""How alike the rows of an alignment are, counted over the columns where both have a residue."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rawmsa_plugin.msa.tokens import GAP, Tokens

CLUSTER_IDENTITY = 0.8
_ROWS_AT_ONCE = 64
_COLUMNS_AT_ONCE = 1024


class Overlap(NamedTuple):
    """For each two rows, B x N x N: the columns where they have the same residue, and where both have a residue."""

    same: Tensor
    shared: Tensor


def bit_planes(tokens: Tokens) -> NDArray[np.uint64]:
    """Pack N x L tokens as 6 x W x N words: the five bits of each token, then whether it is a residue."""
    rows, length = tokens.shape
    planes = np.zeros((6, rows, -(-length // 64) * 8), np.uint8)
    for bit in range(6):
        planes[bit, :, : -(-length // 8)] = np.packbits(tokens & (1 << bit) if bit < 5 else tokens < GAP, axis=1)
    return np.ascontiguousarray(planes.view(np.uint64).transpose(0, 2, 1))


def count_overlap(first: NDArray[np.uint64], second: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Count the same and the shared residues between each row of one set of `bit_planes` and each of another."""
    a, b = first[..., None], second[:, :, None]
    shared, differ = a[5] & b[5], a[0] ^ b[0]
    for bit in range(1, 5):
        differ |= a[bit] ^ b[bit]
    differ &= shared
    count = np.bitwise_count(shared).sum(0, dtype=np.int32)
    return count - np.bitwise_count(differ).sum(0, dtype=np.int32), count


def overlap(tokens: Tensor) -> Overlap:
    """Compare all rows of B x N x L tokens, exactly: by counting bits on a CPU, and by matrix products elsewhere."""
    batch, rows, _ = tokens.shape
    if tokens.device.type != "cpu":
        return overlap_by_products(tokens)
    counts = np.empty((2, batch, rows, rows), np.float32)
    for index, alignment in enumerate(tokens.numpy()):
        planes = bit_planes(alignment)
        for start in range(0, rows, _ROWS_AT_ONCE):
            band = slice(start, start + _ROWS_AT_ONCE)
            for into, found in zip(
                counts[:, index], count_overlap(planes[..., band], planes[..., start:]), strict=True
            ):
                into[band, start:], into[start:, band] = found, found.T
    return Overlap(*torch.from_numpy(counts))


def overlap_by_products(tokens: Tensor) -> Overlap:
    """`overlap` for accelerators. Half precision counts exactly up to 2,048, so the columns go in smaller groups."""
    same = shared = torch.zeros((), dtype=torch.float32, device=tokens.device)
    for part in tokens.split(_COLUMNS_AT_ONCE, 2):
        letters = (part[..., None] == torch.arange(GAP, device=part.device)).half().flatten(2)
        filled = (part < GAP).half()
        same, shared = same + (letters @ letters.mT).float(), shared + (filled @ filled.mT).float()
    return Overlap(same, shared)


def row_weights(counts: Overlap) -> Tensor:
    """One over the number of rows that are over 80% identical to each, B x N. Their sum is the effective depth.

    Shared gaps are no likeness, so hits to different domains stay apart. An overlap counts as at least half of the
    shorter row, so a few residues that match by chance join nothing. A row without residues weighs 0.
    """
    half = counts.shared.diagonal(dim1=1, dim2=2) / 2
    span = torch.maximum(counts.shared, torch.minimum(half[:, None], half[..., None]))
    neighbours = (counts.same - span.mul_(CLUSTER_IDENTITY)).sub_(0.05).sign_().clamp_(min=0).sum(-1)
    return (half > 0) / neighbours.clamp(min=1)


def effective_depth(tokens: Tokens) -> float:
    """The number of rows of an N x L alignment, with each cluster of near-copies counted once."""
    return row_weights(overlap(torch.from_numpy(tokens)[None])).sum().item()
