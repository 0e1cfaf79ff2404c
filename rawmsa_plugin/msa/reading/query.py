"""Decide which row is the query, and check that it is a protein that we can take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading import limits
from rawmsa_plugin.msa.reading.annotations import is_annotation
from rawmsa_plugin.msa.reading.letters import name_of, quoted, residues_of
from rawmsa_plugin.msa.tokens import same_protein

_NUCLEOTIDE_SHARE = 0.95
_GROUP = 10  # databases print a sequence in groups of so many letters


class Candidate(NamedTuple):
    """A row that may be the query, its place among the rows, and its first line."""

    place: int
    title: bytes
    row: bytes
    line: int = 0


@dataclass(frozen=True)
class Wanted:
    """The user's choice of query: by title, by sequence, by both, or (with neither) the first row.

    With `all_columns`, as in a complex, the columns where that row has a gap are kept.
    """

    title: bytes | None = None
    sequence: bytes | None = None
    all_columns: bool = False

    def __bool__(self) -> bool:
        return self.title is not None or self.sequence is not None

    def skips(self, title: bytes, row: bytes, subjects: frozenset[bytes] = frozenset()) -> bool:
        """Whether a row is an annotation that the user did not ask for."""
        name = name_of(title)
        is_asked_for = (self.title is not None and name == name_of(self.title)) or residues_of(row) == self.sequence
        return not is_asked_for and is_annotation(name, row, subjects)

    def has_sequence(self, row: bytes) -> bool:
        """Whether a row is the wanted sequence, but for the rare letters that MMseqs2 replaces."""
        if self.sequence is None:
            return False
        return same_protein(residues_of(row).decode(), self.sequence.decode())

    def fit(self, title: bytes) -> int:
        """How well a title fits: 3 whole, 2 by its first words, 1 by a part of its name, and 0 not at all."""
        words, wanted = title.split(), (self.title or b"").split()
        if not words or not wanted:
            return 0
        if words == wanted:
            return 3
        if all(a == b for a, b in zip(words, wanted, strict=False)):
            return 2
        without_range = words[0].split(b"/")[0]
        return int(len(wanted) == 1 and wanted[0] in (without_range, *without_range.split(b"|")))

    def choose(self, candidates: Sequence[Candidate]) -> Candidate:
        """Of the rows whose titles fit, return the one that is meant. Two different proteins are an error."""
        candidates = [each for each in candidates if self.has_sequence(each.row)] or candidates
        named = [each for each in candidates if self.fit(each.title) >= 2] or candidates
        first, whole = named[0], residues_of(named[0].row)
        others = [each for each in named[1:] if not (whole and residues_of(each.row) in whole)]  # not hits to itself
        exact = [each for each in named if self.fit(each.title) == 3]
        if not others:
            return first
        if exact:
            return exact[0]
        raise InputError(
            f"the query name {quoted(self.title or b'')} fits both {quoted(first.title)} and {quoted(others[0].title)}"
        )

    def not_found(self, first_title: bytes, first_row: bytes) -> InputError:
        """The error for an alignment that lacks the query."""
        if self.sequence is None or self.title is not None:
            return InputError(f"no row is named {quoted(self.title or b'')}; the first is {quoted(first_title)}")
        difference = first_difference(self.sequence.decode(), residues_of(first_row).decode())
        return InputError(
            f"no row has the query's sequence; it and row {quoted(name_of(first_title))} differ {difference}"
        )


def first_difference(first: str, second: str) -> str:
    """Say where two unequal sequences part."""
    pairs = enumerate(zip_longest(first, second, fillvalue="the end"), 1)
    return next(f"at position {place}: {a} against {b}" for place, (a, b) in pairs if a != b)


def check_query(name: bytes, row: bytes) -> None:
    """Refuse a query that is empty, too long, a nucleic acid, broken by a stop, or mixed with words."""
    residues, place = residues_of(row), f"the query {quoted(name)}"
    if not residues:
        raise InputError(f"{place} has no residues")
    if len(residues) > limits.MAX_LENGTH:
        raise InputError(f"{place} has {len(residues):,} residues; the limit is {limits.MAX_LENGTH:,}")
    before, _, after = row.partition(b"*")
    if residues_of(after):
        raise InputError(f"{place} has a stop ('*') after residue {len(residues_of(before))}; cut it there")
    words = _words_among(row)
    if words:
        raise InputError(f"{place} has the line {quoted(words)}, which looks like words; move it to the '>' line")
    kinds_of_base = len(set(residues) & set(b"ACGTU"))
    nucleotides = len(residues) - len(residues.translate(None, b"ACGTUN"))
    if len(residues) >= 8 and kinds_of_base >= 3 and nucleotides >= _NUCLEOTIDE_SHARE * len(residues):
        raise InputError(f"{place} looks like DNA or RNA; translate it to protein first")


def _words_among(row: bytes) -> bytes | None:
    """The first line of a sequence that is a description or a keyword, if any is."""
    lines = [line.strip() for line in row.splitlines() if line.strip()]
    longest = max(lines, key=len)
    for place, line in enumerate(lines):
        groups = line.split()
        is_spaced = len(groups) > 1 and any(len(group) != _GROUP for group in groups[:-1])
        is_short_start = place == 0 and len(line) < len(longest)  # a wrapped sequence starts with a whole line
        if is_spaced and (is_short_start or (not line.isupper() and max(map(len, groups)) <= 2 * _GROUP)):
            return line
        if is_short_start and re.fullmatch(rb"[A-Z]?[a-z]+[A-Z]?", line) and longest.isupper():
            return line
        if place > 0 and line == b"END" and len(lines[place - 1]) % _GROUP:
            return line
    return None
