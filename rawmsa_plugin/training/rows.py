"""Alter a training chain's rows, so that the network meets alignments as users' searches return them."""

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.msa.tokens import BACKGROUND, LETTERS

Letters = NDArray[np.uint8]
CODES = np.frombuffer(LETTERS.encode(), np.uint8)
_MOSTLY_WHOLE = 0.7  # the share of subsamples that keep most rows
_ALONE, _COVERED, _UNCOVERED = 0.15, 0.25, 0.15  # shares of chains in `vary_depth`
_NEIGHBOURS = 6  # a simulated substitution takes a residue of the query up to this far away, or else any


def subsample(letters: Letters, max_rows: int, rng: np.random.Generator) -> Letters:
    """Keep the query and a random subset of the hits: mostly a large one, and sometimes one of any size."""
    depth = min(len(letters), max_rows)
    keep = int(depth * rng.uniform(0.6, 1.1) if rng.random() < _MOSTLY_WHOLE else depth ** rng.random())
    hits = 1 + np.sort(rng.permutation(len(letters) - 1)[: max(keep - 1, 0)])
    return letters[np.r_[0, hits]]


def add_unrelated(letters: Letters, other: Letters, rng: np.random.Generator) -> Letters:
    """Append up to twice as many rows, cut from another family's alignment."""
    count = int(len(letters) * rng.uniform(0, 2)) + 5
    return np.concatenate([letters, np.resize(other, (count, letters.shape[1]))])


def uncover_an_end(letters: Letters, rng: np.random.Generator) -> Letters:
    """Blank one end of most or all hits. It teaches that a stretch without hits may still be ordered.

    Hits often stop in one column, as they do at an added stretch, or that edge alone would tell the two apart.
    """
    ragged = rng.choice([0, 0, 0, 1, 3])
    reach = int(rng.random() ** 1.5 * letters.shape[1] / 3) + rng.integers(-ragged, ragged + 1, (len(letters), 1))
    blank = (np.arange(letters.shape[1]) < reach) & (rng.random(reach.shape) < rng.uniform(0.8, 1.5))
    blank[0] = False
    return np.where(blank[:, :: rng.choice([1, -1])], np.uint8(GAP), letters)


def cover(letters: Letters, max_rows: int, rng: np.random.Generator) -> Letters:
    """Simulate a deeper search: more rows, most of which also span the tags, signal peptides and disordered stretches.

    It teaches that a stretch with many hits may still be disordered.
    """
    query, length = letters[0], letters.shape[1]
    depth = int(rng.integers(len(letters), max(max_rows, len(letters)) + 1))
    copies = letters[rng.integers(len(letters), size=depth - len(letters))]
    rows = np.concatenate([letters, copies])
    nearby = query[(np.arange(length) + rng.integers(-_NEIGHBOURS, _NEIGHBOURS + 1, rows.shape)).clip(0, length - 1)]
    anything = rng.permutation(np.repeat(CODES, np.rint(1000 * BACKGROUND).astype(int)))
    substitutes = np.where(
        rng.random(rows.shape) < rng.random(), nearby, anything[rng.integers(len(anything), size=rows.shape)]
    )
    divergence = rng.uniform(0.2, 0.9) * rng.uniform(0.3, 1.3, (depth, 1)) * rng.uniform(0.3, 1.7, length)
    mutated = rng.random(rows.shape) < divergence
    spans_all = rng.random((depth, 1)) < rng.uniform(0.3, 1.2)
    filled = (rows == GAP) & spans_all
    is_copy = np.arange(depth)[:, None] >= len(letters)
    rows = np.where(filled, query, rows)
    return np.where(mutated & (filled | is_copy) & (rows != GAP), substitutes, rows)


def swap_query(letters: Letters, rng: np.random.Generator) -> Letters:
    """Make a hit the query, with the query's residues in its gaps. A homologue has much the same labels."""
    hit = int(rng.integers(len(letters)))
    swapped = letters.copy()
    swapped[hit] = letters[0]
    swapped[0] = np.where(letters[hit] == GAP, letters[0], letters[hit])
    return swapped


def vary_depth(letters: Letters, max_rows: int, rng: np.random.Generator) -> Letters:
    """Give some chains no hits, some many more, and some none at one end, whatever their labels."""
    case = rng.choice(4, p=[_ALONE, _COVERED, _UNCOVERED, 1 - _ALONE - _COVERED - _UNCOVERED])
    if case == 0:
        return letters[:1]
    if case == 1:
        return cover(letters, max_rows, rng)
    return uncover_an_end(letters, rng) if case == 2 else letters
