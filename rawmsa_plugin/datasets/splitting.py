"""Assign chains to splits or folds without ever dividing a superfamily or a sequence cluster."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from scipy.cluster.hierarchy import DisjointSet


class Related(Protocol):
    """What splitting needs to know of a chain."""

    @property
    def cluster(self) -> str: ...

    @property
    def superfamilies(self) -> tuple[str, ...]: ...


def assign_splits(chains: Sequence[Related], shares: Mapping[str, float], seed: int = 0) -> list[str]:
    """Return a part's name for each chain. Groups go, largest first, to the part that is furthest under its share."""
    links: DisjointSet = DisjointSet(range(len(chains)))
    first_with: dict[tuple[bool, str], int] = {}
    for index, chain in enumerate(chains):
        for key in ((False, chain.cluster), *((True, name) for name in chain.superfamilies)):
            links.merge(index, first_with.setdefault(key, index))
    groups = sorted(links.subsets(), key=min)
    shuffled = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
    parts, sizes = [""] * len(chains), Counter[str]()
    for group in sorted(shuffled, key=len, reverse=True):
        part = max(shares, key=lambda name: shares[name] * len(chains) - sizes[name])
        sizes[part] += len(group)
        for index in group:
            parts[index] = part
    return parts


def fold_shares(count: int) -> dict[str, float]:
    """Equal shares for folds named ``fold1``, ``fold2`` and so on."""
    return {f"fold{number}": 1 / count for number in range(1, count + 1)}
