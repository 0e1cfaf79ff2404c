"""Map a query onto a chain by sequence alignment, whatever the chain's numbering, tags and missing residues."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from biotite.sequence import ProteinSequence
from biotite.sequence.align import SubstitutionMatrix, align_optimal

from rawmsa_hooks import InputError, Site
from rawmsa_plugin.msa.tokens import LETTERS

LEAST_IDENTITY = 0.9
_LEAST_MATCHES = 20
_LONGEST_MISSING_STRETCH = 200


def map_query(sequence: str, chains: Sequence[Sequence[Site]], chain: str | None = None) -> dict[int, Site]:
    """Return the site of each query position that has one, in the named chain or else the first that fits best."""
    candidates = [sites for sites in chains if chain in (None, sites[0].chain)]
    if not candidates:
        labels = ", ".join(dict.fromkeys(repr(sites[0].chain) for sites in chains))
        raise InputError(
            f"there is no protein chain {chain!r}; there are {labels}" if chains else "there is no protein"
        )
    fits = [(_align(sequence, sites), sites) for sites in candidates]

    def matches(mapping: dict[int, Site]) -> int:
        return sum(site.letter == sequence[residue] for residue, site in mapping.items())

    def is_same_protein(mapping: dict[int, Site], sites: Sequence[Site]) -> bool:
        compared = sum(site.letter != "X" and sequence[residue] in LETTERS for residue, site in mapping.items())
        enough = max(min(len(sequence), len(sites)) / 2, min(_LEAST_MATCHES, len(sequence) / 2))
        return matches(mapping) >= max(LEAST_IDENTITY * compared, enough)

    mapping, sites = max(fits, key=lambda fit: (is_same_protein(*fit), matches(fit[0])))
    if not is_same_protein(mapping, sites):
        raise InputError(
            f"this is a different protein: of the {len(sites)} residues of chain {sites[0].chain!r}, "
            f"only {matches(mapping)} match the query's {len(sequence)}"
        )
    return mapping


def _align(sequence: str, sites: Sequence[Site]) -> dict[int, Site]:
    spaced: list[Site | None] = [sites[0]]
    for before, site in pairwise(sites):  # a jump in the numbering shows where residues are missing, so gaps go there
        missing = site.number - before.number - 1
        spaced += [None] * (missing if missing <= _LONGEST_MISSING_STRETCH else 1) + [site]
    alphabet = ProteinSequence.alphabet
    scores = np.where(np.eye(len(alphabet)), 5, -4)
    scores[alphabet.encode("X")] = scores[:, alphabet.encode("X")] = 0
    query = ProteinSequence([letter if letter in LETTERS else "X" for letter in sequence])
    other = ProteinSequence([site.letter if site else "X" for site in spaced])
    matrix = SubstitutionMatrix(alphabet, alphabet, scores)
    trace = align_optimal(query, other, matrix, (-12, -1), terminal_penalty=False, max_number=1)[0].trace
    mapping = {i: site for i, j in trace.tolist() if i >= 0 and j >= 0 and (site := spaced[j])}
    return _without_tags(sequence, mapping)


def _without_tags(sequence: str, mapping: dict[int, Site]) -> dict[int, Site]:
    """Keep the best-scoring stretch: a tag that lies opposite the query's own end is not that end."""
    residues = list(mapping)
    steps = [1 if mapping[i].letter in (sequence[i], "X") or sequence[i] not in LETTERS else -1 for i in residues]
    totals = np.cumsum([0, *steps])
    gains = totals - np.minimum.accumulate(totals)
    stop = len(gains) - 1 - int(gains[::-1].argmax())
    return {i: mapping[i] for i in residues[int(totals[: stop + 1].argmin()) : stop]}
