"""Read the raw rows: weigh them, pool them into residue features, and whiten them for the outer product."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_hooks.chains import positions
from rawmsa_plugin.msa.similarity import Overlap, overlap, row_weights
from rawmsa_plugin.msa.tokens import GAP, PAD
from rawmsa_plugin.networks.layers import one_hot

EMBEDDING = 8
_HEADS = 4
_CHAIN_JUMP = 200  # the network is told that two chains are this far apart along one
_CELLS_AT_ONCE = 1 << 21


class PooledRows(NamedTuple):
    """An alignment after pooling. Axes: B batch, N rows, L columns."""

    tokens: Tensor  # B N L
    counts: Overlap
    weight: Tensor  # B N, whose sum is the effective depth
    share: Tensor  # B N, learned; sums to 1
    mean: Tensor  # B L 21, the letters' frequencies under `share`
    single: Tensor  # B L width


class PairRows(NamedTuple):
    """Rows whose outer products are the inverse covariance of the columns and the covariance of their embeddings."""

    white: Tensor  # B N L 20
    embedded: Tensor  # B N L EMBEDDING
    depth: Tensor  # B, effective
    positions: Tensor  # B L, with a jump from each chain to the next


class _Letters:
    """Products with the one-hot rows. A long alignment is expanded a group of columns at a time."""

    def __init__(self, tokens: Tensor) -> None:
        self.step = max(_CELLS_AT_ONCE // tokens.shape[1], 1)
        self.groups: Sequence[Tensor] = tokens.split(self.step, 2)
        self.whole = one_hot(tokens).flatten(2) if len(self.groups) == 1 else None

    def _flat(self, group: Tensor) -> Tensor:
        return one_hot(group).flatten(2) if self.whole is None else self.whole

    def pool(self, shares: Tensor) -> Tensor:
        """B K N row shares -> B K L 21 frequencies."""
        return torch.cat([shares @ self._flat(group) for group in self.groups], -1).unflatten(-1, (-1, PAD))

    def score(self, table: Tensor) -> Tensor:
        """B L 21 scores of letters -> B N totals of rows."""
        pairs = zip(self.groups, table.split(self.step, 1), strict=True)
        return torch.cat([part.flatten(1)[:, None] @ self._flat(group).mT for group, part in pairs], 1).sum(1)


class RowEncoder(nn.Module):
    """Pools the rows under learned weights, so their order does not matter and any depth works. Always float32."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.row_score = nn.Sequential(nn.Linear(8, 32), nn.GELU(), nn.Linear(32, _HEADS))
        self.embed_query = nn.Linear(PAD, width, bias=False)
        self.pooled = nn.Linear(_HEADS * (2 * GAP + 2) + 2, width)
        self.embed = nn.Linear(PAD, EMBEDDING, bias=False)

    def forward(self, tokens: Tensor) -> PooledRows:
        with torch.autocast(tokens.device.type, enabled=False):
            counts, letters = overlap(tokens), _Letters(tokens)
            weight = row_weights(counts)
            weight[:, 0] += weight[:, 0] == 0  # a query of unknown letters still counts
            depth = weight.sum(-1, keepdim=True)
            plain = letters.pool((weight / depth)[:, None])[:, 0]  # B L 21
            share = self._share(tokens, letters, counts, weight, plain)  # B heads N
            pooled = letters.pool(share).transpose(1, 2)  # B L heads 21
            filled = pooled[..., :GAP].sum(-1, keepdim=True)
            frequency = pooled[..., :GAP] / (filled + 1e-4)
            log_frequency = (frequency + 0.005).log()
            entropy = -(frequency * log_frequency).sum(-1, keepdim=True)
            per_head = torch.cat([4 * frequency, (log_frequency + 4) / 2, 2 - 2 * filled, entropy - 1.5], -1)
            column_depth = 1 + depth * (1 - plain[..., GAP])
            depths = torch.stack([depth.expand_as(column_depth), column_depth], -1).log() / 3
            single = 4 * self.embed_query(one_hot(tokens[:, 0])) + self.pooled(
                torch.cat([per_head.flatten(2), depths], -1)
            )
        return PooledRows(tokens, counts, weight, share[:, 0], pooled[:, :, 0], single)

    def _share(self, tokens: Tensor, letters: _Letters, counts: Overlap, weight: Tensor, plain: Tensor) -> Tensor:
        residues = plain[..., :GAP]
        fit = (GAP * residues / residues.sum(-1, keepdim=True).clamp(min=1e-4) + 0.2).log()
        fitted, same = letters.score(F.pad(fit, (0, 1))), counts.same[:, 0]
        covered, length = counts.shared.diagonal(dim1=1, dim2=2), (tokens[:, 0] != PAD).sum(-1, keepdim=True)
        span, log_weight = covered.clamp(min=1), weight.clamp(min=1e-9).log()
        log_depth = weight.sum(-1, keepdim=True).log().expand_as(weight)
        is_query = (torch.arange(weight.shape[1], device=weight.device) == 0).float().expand_as(weight)
        rows = [covered / length, 4 * same / span - 2, 4 * same / length - 2, fitted / span, fitted / length]
        rows += [log_weight.clamp(min=-6) / 2, log_depth / 4, is_query]
        logits = 2 * self.row_score(torch.stack(rows, -1)).mT + log_weight[:, None]
        return logits.masked_fill(weight[:, None] == 0, -1e9).softmax(-1)

    def for_pairs(self, rows: PooledRows, chain_lengths: Sequence[int] = ()) -> PairRows:
        """Whiten and embed the rows."""
        device = rows.tokens.device
        if chain_lengths:
            places = torch.from_numpy(positions(chain_lengths, _CHAIN_JUMP)).to(device)[None]
        else:  # in training, padding between two stretches makes them two chains
            real = rows.tokens[:, 0] != PAD
            places = real.cumsum(1) + _CHAIN_JUMP * (real & ~real.roll(1, 1)).cumsum(1)
        with torch.autocast(rows.tokens.device.type, enabled=False):
            centred = self.embed(one_hot(rows.tokens)) - self.embed(rows.mean)[:, None]
            embedded = centred * (8 * (rows.share + 1e-9).sqrt())[..., None, None]
            return PairRows(whiten(rows.tokens, rows.counts, rows.weight), embedded, rows.weight.sum(-1), places)


@torch.no_grad()
def whiten(tokens: Tensor, counts: Overlap, weight: Tensor) -> Tensor:
    """Whiten the one-hot rows against each other, B x N x L x 20.

    Their outer product is then, off the diagonal and up to a factor, the inverse of the shrunk column covariance
    (the Woodbury identity): an N x N solve stands in for a 21L x 21L one.
    """
    depth = weight.sum(-1, keepdim=True)
    share = weight / depth
    root = share.sqrt()[..., None]
    gram = counts.same + counts.shared  # with the shared gaps, but for terms that the centring removes
    mean = gram @ share[..., None]
    kernel = root * (gram - mean - mean.mT + share[:, None] @ mean) * root.mT
    kernel.diagonal(dim1=1, dim2=2).add_(4.5 / depth.sqrt())
    letters = one_hot(tokens, GAP).flatten(2)
    centred = letters.sub_(share[:, None] @ letters).mul_(root)
    # The kernel is positive definite by construction, and a check would make the host wait for the device.
    white = torch.linalg.solve_triangular(torch.linalg.cholesky_ex(kernel).L, centred, upper=False)
    return white.contiguous().unflatten(-1, (-1, GAP))
