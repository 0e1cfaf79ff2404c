"""Which hits of several chains come from one organism, as their titles tell."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Alignment
from rawmsa_hooks.target import UNPAIRED

_ORGANISM_PATTERNS = (
    re.compile(rb"\bkey=(\S+)"),  # Boltz's and Chai-1's keys, as we read them
    re.compile(rb"\b(?:OX|TaxID)=(\d+)"),  # UniProt and UniRef
    re.compile(
        rb"^(?:(?:sp|tr)\|[^|\s]+\|)?(?!UniRef)[A-Z0-9]{1,10}_([A-Z9][A-Z0-9]{2,4})(?![^\s/])"
    ),  # as in CSDE_ECOLI
)


def pairing_by_organism(chains: Sequence[Alignment]) -> NDArray[np.intp]:
    """P x chains rows, by whichever way of naming organisms pairs the most."""
    return np.array(max((_pairing(chains, pattern) for pattern in _ORGANISM_PATTERNS), key=len), np.intp)


def _pairing(chains: Sequence[Alignment], pattern: re.Pattern[bytes]) -> list[list[int]]:
    best_rows = [_best_row_by_organism(chain, pattern) for chain in chains]
    organisms = dict.fromkeys(organism for rows in best_rows for organism in rows)
    lines = ([rows.get(organism, UNPAIRED) for rows in best_rows] for organism in organisms)
    return [line for line in lines if len(line) - line.count(UNPAIRED) >= 2]


def _best_row_by_organism(chain: Alignment, pattern: re.Pattern[bytes]) -> dict[bytes, int]:
    if not chain.titles:
        return {}
    matches = (chain.letters == chain.letters[0]).sum(1)
    best: dict[bytes, int] = {}
    for row in (1 + np.argsort(-matches[1:], kind="stable")).tolist():
        organism = pattern.search(chain.titles[row])
        if organism:
            best.setdefault(organism[1], row)
    return best
