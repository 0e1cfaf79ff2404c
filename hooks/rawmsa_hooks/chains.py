"""Where the chains of a target lie along its joined sequence."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from string import ascii_uppercase

import numpy as np
from numpy.typing import ArrayLike, NDArray

BETWEEN_CHAINS = 1 << 20
"""The separation of two residues of different chains. It exceeds any separation within a chain."""


def chain_spans(chain_lengths: Sequence[int]) -> list[slice]:
    """The residues of each chain.

    Examples
    --------
    >>> chain_spans([3, 2])
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, stop) for start, stop in pairwise([0, *accumulate(chain_lengths)])]


def chain_of(chain_lengths: Sequence[int], residues: ArrayLike) -> NDArray[np.intp]:
    """The chain of each residue, from 0."""
    return np.searchsorted(np.cumsum(chain_lengths)[:-1], np.asarray(residues), side="right")


def separation(chain_lengths: Sequence[int], first: ArrayLike, second: ArrayLike) -> NDArray[np.intp]:
    """How far apart residues are along their chain, or `BETWEEN_CHAINS` if they are in different chains.

    Examples
    --------
    >>> separation([3, 2], 0, [2, 3]).tolist() == [2, BETWEEN_CHAINS]
    True
    """
    same_chain = chain_of(chain_lengths, first) == chain_of(chain_lengths, second)
    return np.where(same_chain, np.abs(np.asarray(second, np.int64) - np.asarray(first, np.int64)), BETWEEN_CHAINS)


def separation_map(chain_lengths: Sequence[int]) -> NDArray[np.intp]:
    """The `separation` of every two residues, L x L."""
    residues = np.arange(sum(chain_lengths))
    return separation(chain_lengths, residues[:, None], residues)


def positions(chain_lengths: Sequence[int], jump: int) -> NDArray[np.intp]:
    """Each residue's place along one line on which every chain starts `jump` further on than it would."""
    residues = np.arange(sum(chain_lengths))
    return residues + jump * chain_of(chain_lengths, residues)


def chain_letter(chain: int) -> str:
    """The name of a chain in the files that we write: A to Z, then AA, AB and so on."""
    rounds, place = divmod(chain, len(ascii_uppercase))
    return (chain_letter(rounds - 1) if rounds else "") + ascii_uppercase[place]
