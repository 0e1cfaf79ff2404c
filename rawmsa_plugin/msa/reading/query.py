"""Decide which row is the query, and check that it is a protein that we can take."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading import limits
from rawmsa_plugin.msa.reading.letters import is_annotation, quoted, residues_of


@dataclass(frozen=True)
class Wanted:
    """The user's choice of query: by name, by sequence, by both, or (with neither) the first row."""

    name: bytes | None = None
    sequence: bytes | None = None

    def __bool__(self) -> bool:
        return self.name is not None or self.sequence is not None

    def skips(self, name: bytes, row: bytes) -> bool:
        """Whether a row is an annotation that the user did not ask for."""
        return is_annotation(name, row) and name != self.name and residues_of(row) != self.sequence

    def find(self, names: Sequence[bytes], rows: Sequence[bytes]) -> int | None:
        """Return the place of the query among these rows, if it is there."""
        if self.name is not None:
            if self.name in names:
                return names.index(self.name)
            near = [
                name for name in dict.fromkeys(names) if self.name in (bare := name.split(b"/")[0], *bare.split(b"|"))
            ]
            if len(near) > 1:
                raise InputError(
                    f"the query name {quoted(self.name)} fits both {quoted(near[0])} and {quoted(near[1])}"
                )
            return names.index(near[0]) if near else None
        matches = (place for place, row in enumerate(rows) if self.sequence in (None, residues_of(row)))
        return next(matches, None)

    def not_found(self, first_name: bytes, first_row: bytes) -> InputError:
        """The error for an alignment that lacks the query."""
        if self.sequence is None or self.name is not None:
            return InputError(f"no row is named {quoted(self.name or b'')}; the first is {quoted(first_name)}")
        difference = first_difference(self.sequence.decode(), residues_of(first_row).decode())
        return InputError(f"no row has the query's sequence; it and row {quoted(first_name)} differ {difference}")


def first_difference(first: str, second: str) -> str:
    """Say where two unequal sequences part."""
    pairs = enumerate(zip_longest(first, second, fillvalue="the end"), 1)
    return next(f"at position {place}: {a} against {b}" for place, (a, b) in pairs if a != b)


def check_query(name: bytes, row: bytes) -> None:
    """Refuse a query that is empty, too long, a nucleic acid, or broken by a stop."""
    residues, place = residues_of(row), f"the query {quoted(name)}"
    if not residues:
        raise InputError(f"{place} has no residues")
    if len(residues) > limits.MAX_LENGTH:
        raise InputError(f"{place} has {len(residues):,} residues; the limit is {limits.MAX_LENGTH:,}")
    before, _, after = row.partition(b"*")
    if residues_of(after):
        raise InputError(f"{place} has a stop ('*') after residue {len(residues_of(before))}; cut it there")
    bases = sum(base in residues for base in (b"A", b"C", b"G", b"T", b"U"))
    if len(residues) >= 8 and bases >= 3 and len(residues.translate(None, b"ACGTUN")) <= 0.05 * len(residues):
        raise InputError(f"{place} looks like DNA or RNA; translate it to protein first")
