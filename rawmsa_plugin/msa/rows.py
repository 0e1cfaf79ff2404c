"""Choose the rows of an alignment that are worth predicting from."""

import numpy as np
from numpy.typing import NDArray

from rawmsa_plugin.msa.similarity import bit_planes, count_overlap
from rawmsa_plugin.msa.tokens import BACKGROUND, GAP, Tokens

_SURE, _PLAUSIBLE = 5.0, 3.5  # in standard deviations above a random row's score
_FRAGMENT = 0.45  # the training alignments had no shorter rows
_PROFILE_ROWS = 256
_CANDIDATES = 32_768
_CELLS_AT_ONCE = 1 << 20


def choose_rows(tokens: Tokens, max_rows: int, quick: bool) -> Tokens:
    """Drop unrelated rows and needless fragments, then cut the rest to a diverse subset.

    Fragments blur the couplings, so the pair stage does without them much sooner than the quick head.
    """
    return diverse_rows(without_fragments(related_rows(tokens), enough=100 if quick else 10), max_rows)


def distinct_rows(tokens: Tokens) -> Tokens:
    """Keep the query, and each other row once if it has any residue."""
    length = tokens.shape[1]
    rows = dict.fromkeys(np.ascontiguousarray(tokens).view(f"V{length}").ravel().tolist())
    if (tokens[0] < GAP).any():
        rows.pop(bytes([GAP]) * length, None)
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(-1, length)


def related_rows(tokens: Tokens) -> Tokens:
    """Drop the rows that fit the query's family no better than chance does.

    The family's profile grows from the query, as in an iterated search, so a second family that agrees with itself but
    not with the query stays out.
    """
    scores, members = np.zeros(len(tokens)), np.arange(len(tokens)) == 0
    for _ in range(4):
        outside = np.flatnonzero(~members)
        sure = np.flatnonzero(members)
        scores[outside] = _z_scores(tokens[outside], tokens[sure[:: -(-len(sure) // _PROFILE_ROWS)]])
        members |= scores > _SURE
        if members.sum() in (len(sure), len(tokens)):
            break
    return tokens[members | (scores > _PLAUSIBLE)]


def _z_scores(rows: Tokens, family: Tokens) -> NDArray[np.float32]:
    length = family.shape[1]
    offsets = np.arange(length) * (GAP + 1)
    counts = np.bincount((family + offsets).ravel(), minlength=length * (GAP + 1)).reshape(length, -1)[:, :GAP]
    odds = np.log(0.2 + counts / np.maximum(counts.sum(1, keepdims=True), 1) / BACKGROUND).astype(np.float32)
    odds -= (odds @ BACKGROUND)[:, None]
    table, variance = np.pad(odds, ((0, 0), (0, 1))).ravel(), odds**2 @ BACKGROUND
    parts = np.array_split(rows, rows.size // _CELLS_AT_ONCE + 1)
    return np.concatenate(
        [
            table.take(part + offsets).sum(1) / np.sqrt(np.einsum("nl,l->n", part < GAP, variance) + 1e-6)
            for part in parts
        ]
    )


def without_fragments(tokens: Tokens, enough: int) -> Tokens:
    """Drop rows that cover under 45% of what rows cover, where `enough` longer rows cover their columns."""
    filled = tokens < GAP
    coverage = filled.sum(0, dtype=np.float32)
    kept = np.einsum("nl,l->n", filled, coverage) >= _FRAGMENT * coverage.sum()
    kept[0] = True
    fragments = filled[~kept]
    kept[~kept] = 2 * (fragments & (coverage - fragments.sum(0) < enough)).sum(1) > fragments.sum(1)
    return tokens[kept]


def diverse_rows(tokens: Tokens, count: int) -> Tokens:
    """Keep the query, then each time the row with the most residues that its nearest kept row lacks."""
    if len(tokens) <= count:
        return tokens
    tokens = tokens[:: -(-len(tokens) // max(_CANDIDATES, 2 * count))]
    planes, residues = bit_planes(tokens), (tokens < GAP).sum(1, dtype=np.int32)
    novelty, chosen = residues.copy(), [0]
    while len(chosen) < count:
        same, _ = count_overlap(planes[..., chosen[-1:]], planes)
        np.minimum(novelty, residues - same[0], out=novelty)
        novelty[chosen[-1]] = -1
        chosen.append(int(novelty.argmax()))
    return tokens[sorted(chosen)]
