"""Find the domains of a query from where its hits begin and end."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rawmsa_plugin.msa.tokens import GAP, Tokens

_REACH = 12  # how far on each side of a cut a row must go to count as spanning it
_SPANNING = 0.25  # a cut is made where less than this share of the rows nearby spans it
_LEAST_ROWS = 4
_SHORTEST = 35
_LONGEST_LOOSE_END = 100


def split_domains(tokens: Tokens) -> list[slice]:
    """Cut the columns between stretches that different rows cover. A single domain comes back whole.

    Tags, ragged ends and linkers go with the domain beside them.
    """
    length, filled = tokens.shape[1], tokens[1:] < GAP
    starts, stops = filled.argmax(1), length - filled[:, ::-1].argmax(1)
    domains = []
    for start, stop in pairwise([0, *_borders(starts, stops, length), length]):
        inside = np.minimum(stops, stop) - np.maximum(starts, start)
        own, passing = np.sum(2 * inside > stops - starts), np.sum(2 * inside > stop - start)
        if stop - start > _LONGEST_LOOSE_END or (stop - start >= _SHORTEST and own >= max(_LEAST_ROWS, passing / 2)):
            domains.append((start, stop))
    cuts = [(stop + start) // 2 for (_, stop), (start, _) in pairwise(domains)]
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, length])]


def _borders(starts: NDArray[np.intp], stops: NDArray[np.intp], length: int) -> list[int]:
    """The places that few of the rows nearby span, each moved to where most of them begin or end."""
    places = np.arange(_REACH, length - _REACH + 1)
    begun, ended = (np.bincount(ends, minlength=length + 1).cumsum() for ends in (starts, stops))
    left, right = places - _REACH, places + _REACH - 1
    spanning, nearby = begun[left] - ended[right], begun[right] - ended[left]
    row_ends = np.diff(begun + ended, prepend=0)[places]
    possible, borders = (nearby >= _LEAST_ROWS) & (spanning < _SPANNING * nearby), []
    while possible.any():
        best = int(np.where(possible, row_ends, -1).argmax())
        borders.append(int(places[best]))
        possible[max(best - 2 * _REACH + 1, 0) : best + 2 * _REACH] = False
    return sorted(borders)
