"""Pair the hits of several chains by the organism that their titles name."""

import re
from collections.abc import Sequence

import numpy as np

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_hooks.target import UNPAIRED
from rawmsa_plugin.msa.reading import Source, read_alignment

_ORGANISM_PATTERNS = (
    re.compile(rb"\bkey=(\S+)"),  # Boltz's and Chai-1's keys, as we read them
    re.compile(rb"\b(?:OX|TaxID)=(\d+)"),  # UniProt and UniRef
    re.compile(
        rb"^(?:(?:sp|tr)\|[^|\s]+\|)?(?!UniRef)[A-Z0-9]{1,10}_([A-Z9][A-Z0-9]{2,4})(?![^\s/])"
    ),  # as in CSDE_ECOLI
)


def pair(alignments: Sequence[Source], *, copies: Sequence[int] = (), name: str = "") -> Target:
    """Make a complex of one alignment for each chain.

    Of an organism's hits to a chain, the one most like the query is paired, since the others are mostly paralogues
    with other partners. Organisms are read from ``OX=``, ``TaxID=``, names such as ``CSDE_ECOLI``, or the keys of
    Boltz's and Chai-1's files, whichever pairs the most.

    Parameters
    ----------
    alignments
        For each chain, anything that `read_alignment` takes.
    copies
        How many copies of each chain the complex has.
    name
        By default, the chains' names joined by ``+``.

    Examples
    --------
    >>> first = ">a\\nMKVLH\\n>b OX=9606\\nMRVLH\\n"
    >>> second = ">c\\nEWRSD\\n>d OX=562\\nEWKSD\\n>e OX=9606\\nDWRSD\\n"
    >>> pair([first, second]).pairing.tolist()
    [[1, 2]]
    """
    if isinstance(alignments, str) or len(alignments) < 2:
        raise InputError("pairing needs a list of two or more alignments, one for each chain")
    chains = tuple(read_alignment(each) for each in alignments)
    if len({chain.sequence for chain in chains}) < len(chains):
        raise InputError("two of these chains have the same sequence; give it once, since copies get no interface")
    pairing = max((_pairing(chains, pattern) for pattern in _ORGANISM_PATTERNS), key=len)
    return Target(chains=chains, pairing=np.array(pairing, np.intp), copies=tuple(copies), name=name)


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
