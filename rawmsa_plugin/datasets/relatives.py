"""Which chains are related: by a table of superfamilies, and by their sequences."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

import biotite.sequence.align as align
from biotite.sequence import ProteinSequence
from scipy.cluster.hierarchy import DisjointSet

from rawmsa_hooks import InputError
from rawmsa_plugin._util.streams import naming, open_text
from rawmsa_plugin.msa.tokens import LETTERS

_WORD = 4
_CANDIDATES = 30
_LEAST_SCORE = 90  # under BLOSUM62 with gaps of 11 and 1: an E-value near 1e-7 for two chains of 300 residues


def read_superfamilies(path: Path) -> dict[str, tuple[str, ...]]:
    """Read lines of a chain's name and its superfamilies, parted by tabs, commas, semicolons or spaces.

    A chain may have several lines. The keys come back as `chain_key` makes them.
    """
    table: defaultdict[str, dict[str, None]] = defaultdict(dict)
    with naming(path), open_text(path) as file:
        lines = file.read().splitlines()
    for line in lines:
        cells = re.split("[\t,;]", line) if re.search("[\t,;]", line) else line.split()
        cells = [cell.strip().strip('"').strip() for cell in cells]
        cells = [cell for cell in cells if cell]
        if cells:
            table[chain_key(cells[0])].update(dict.fromkeys(cells[1:]))
    if not any(table.values()):
        raise InputError(f"{path}: no line has a chain's name and then its superfamily")
    return {name: tuple(found) for name, found in table.items()}


def chain_key(name: str) -> str:
    """A PDB entry's case means nothing, and its chain's does: ``1ABC_a`` becomes ``1abc_a``."""
    entry, separator, chain = name.partition("_")
    return entry.lower() + separator + chain


def sequence_clusters(sequences: Mapping[str, str]) -> dict[str, str]:
    """Join chains whose sequences align significantly, and return each chain's cluster by its first member.

    Each chain is aligned with the 30 earlier ones that share most four-letter words with it near one diagonal.
    """
    matrix, links = align.SubstitutionMatrix.std_protein_matrix(), DisjointSet(sequences)
    proteins = {name: ProteinSequence([x if x in LETTERS else "X" for x in text]) for name, text in sequences.items()}
    places: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
    for name, text in sequences.items():
        words = {text[start : start + _WORD]: start for start in range(len(text) - _WORD + 1)}
        votes = Counter(
            (other, (start - there) // 16) for word, start in words.items() for other, there in places[word]
        )
        for other in dict.fromkeys(other for (other, _), _ in votes.most_common(_CANDIDATES)):
            if not links.connected(name, other):
                found = align.align_optimal(
                    proteins[name], proteins[other], matrix, (-12, -1), local=True, max_number=1
                )
                if (found[0].score or 0) >= _LEAST_SCORE or text == sequences[other]:
                    links.merge(name, other)
        for word, start in words.items():
            places[word].append((name, start))
    return {name: first for group in links.subsets() for first in [min(group)] for name in group}
