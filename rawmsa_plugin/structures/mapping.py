"""Map a query onto a chain by sequence alignment, whatever the chain's numbering, tags and missing residues."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from biotite.sequence import ProteinSequence
from biotite.sequence.align import SubstitutionMatrix, align_optimal

from rawmsa_hooks import InputError, Site
from rawmsa_hooks.chains import chain_spans
from rawmsa_plugin.msa.tokens import LETTERS

LEAST_IDENTITY = 0.9
_LEAST_MATCHES = 20
_LONGEST_MISSING_STRETCH = 200
_MATCH, _MISMATCH, _GAP_PENALTIES = 5, -4, (-12, -1)
_WORD = 8  # residues that identify a place in the query


def map_target(
    sequence: str, chain_lengths: Sequence[int], chains: Sequence[Sequence[Site]], labels: str | None = None
) -> dict[int, Site]:
    """Map each chain of a target onto a chain of its own. `labels` names those in order, parted by commas."""
    spans = chain_spans(chain_lengths or [len(sequence)])
    wanted: Sequence[str | None] = [None] * len(spans) if labels is None else labels.split(",")
    if len(wanted) != len(spans):
        raise InputError(f"{labels!r} names {len(wanted)} chains, and the prediction has {len(spans)}")
    sites: dict[int, Site] = {}
    for span, label in zip(spans, wanted, strict=True):
        taken = {site.position for site in sites.values()}
        free = [[site for site in chain if site.position not in taken] for chain in chains]
        found = map_query(sequence[span], [chain for chain in free if chain], label)
        sites |= {span.start + residue: site for residue, site in found.items()}
    return sites


def map_query(sequence: str, chains: Sequence[Sequence[Site]], chain: str | None = None) -> dict[int, Site]:
    """Return the site of each query position that has one, in the named chain or segment, or the first best fit."""
    return map_copies(sequence, chains, chain)[0]


def map_copies(sequence: str, chains: Sequence[Sequence[Site]], chain: str | None = None) -> list[dict[int, Site]]:
    """Map the query onto each chain that is the same protein, the best fit first."""
    named = [
        sites for sites in chains if chain is None or any(chain in (site.chain, site.segment or None) for site in sites)
    ]
    if not named:
        labels = ", ".join(dict.fromkeys(repr(sites[0].segment or sites[0].chain) for sites in chains))
        raise InputError(
            f"there is no protein chain {chain!r}; there are {labels}" if chains else "there is no protein"
        )
    fits = [(_align(sequence, copy), copy) for sites in named for copy in _copies(sequence, sites)]

    def matches(mapping: dict[int, Site]) -> int:
        return sum(site.letter == sequence[residue] for residue, site in mapping.items())

    def is_same_protein(mapping: dict[int, Site], sites: Sequence[Site]) -> bool:
        compared = sum(site.letter != "X" and sequence[residue] in LETTERS for residue, site in mapping.items())
        enough = max(min(len(sequence), len(sites)) / 2, min(_LEAST_MATCHES, len(sequence) / 2))
        return matches(mapping) >= max(LEAST_IDENTITY * compared, enough)

    fits.sort(key=lambda fit: -matches(fit[0]))
    copies = [mapping for mapping, sites in fits if is_same_protein(mapping, sites)]
    if not copies:
        mapping, sites = fits[0]
        raise InputError(
            f"this is a different protein: of the {len(sites)} residues of chain {sites[0].chain!r}, "
            f"only {matches(mapping)} match the query's {len(sequence)}"
        )
    return [_as_one_molecule(mapping) for mapping in copies]


def _as_one_molecule(mapping: dict[int, Site]) -> dict[int, Site]:
    """The query is one molecule, across its missing loops."""
    start = next(iter(mapping.values())).chain_start
    return {residue: replace(site, chain_start=start) for residue, site in mapping.items()}


def _copies(sequence: str, sites: Sequence[Site]) -> Iterator[Sequence[Site]]:
    """Cut a chain at each break after which it repeats a part of the query: that is another molecule."""
    breaks = [0, *(place for place, site in enumerate(sites) if place and not site.bonded), len(sites)]
    letters = "".join(site.letter for site in sites)
    copy_start = 0
    seen: set[str] = set()
    for start, stop in pairwise(breaks):
        words = {letters[place : place + _WORD] for place in range(start, stop - _WORD + 1)}
        if any(sequence.count(word) == 1 for word in words & seen):
            yield sites[copy_start:start]
            copy_start, seen = start, set()
        seen |= words
    yield sites[copy_start:]


def _align(sequence: str, sites: Sequence[Site]) -> dict[int, Site]:
    """Gaps belong at the breaks, and the numbering there tells their likely lengths."""
    spaced: list[Site | None] = [sites[0]]
    for before, site in pairwise(sites):
        missing = 0 if site.bonded else site.number - before.number - 1
        spaced += [None] * (missing if missing <= _LONGEST_MISSING_STRETCH else 1) + [site]
    query = ProteinSequence([letter if letter in LETTERS else "X" for letter in sequence])
    other = ProteinSequence([site.letter if site else "X" for site in spaced])
    alphabet = ProteinSequence.alphabet_ambiguous
    scores = np.where(np.eye(len(alphabet)), _MATCH, _MISMATCH)
    scores[alphabet.encode("X")] = scores[:, alphabet.encode("X")] = 0
    matrix = SubstitutionMatrix(alphabet, alphabet, scores)
    trace = align_optimal(query, other, matrix, _GAP_PENALTIES, terminal_penalty=False, max_number=1)[0].trace
    paired = {i: spaced[j] for i, j in trace.tolist() if i >= 0 and j >= 0}
    mapping = {residue: site for residue, site in paired.items() if site}
    return _without_tags(sequence, mapping)


def _without_tags(sequence: str, mapping: dict[int, Site]) -> dict[int, Site]:
    """Keep the best-scoring stretch: a tag that lies opposite the query's own end is not that end."""
    residues = list(mapping)
    steps = [1 if mapping[i].letter in (sequence[i], "X") or sequence[i] not in LETTERS else -1 for i in residues]
    totals = np.cumsum([0, *steps])
    gains = totals - np.minimum.accumulate(totals)
    stop = len(gains) - 1 - int(gains[::-1].argmax())
    return {i: mapping[i] for i in residues[int(totals[: stop + 1].argmin()) : stop]}
