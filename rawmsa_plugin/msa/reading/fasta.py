"""A3M, A2M and aligned FASTA."""

import re
from collections.abc import Iterator

import numpy as np

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading.letters import name_of, quoted, residues_of
from rawmsa_plugin.msa.reading.query import Wanted
from rawmsa_plugin.msa.reading.records import Gatherer, Records
from rawmsa_plugin.msa.reading.table import Table
from rawmsa_plugin.msa.reading.text import Piece, Text

_LEADING_ROWS = 8
_COMMENTS_AND_INDENTS = re.compile(rb"(?m)^[ \t]*(?:[#;].*|(?=>))")


def read_fasta(text: Text, wanted: Wanted, insertions: bool | None) -> Table:
    """Read the one alignment of the file, or the one that holds the wanted query.

    MMseqs2 ends each alignment with a NUL. Those of one query are joined, and those of different queries never.
    """
    gatherer, best = Gatherer(wanted, insertions), None
    for after_nul, records in _stretches(text, wanted):
        if after_nul and gatherer.sample.count and residues_of(records.rows[0]) != residues_of(gatherer.first[1]):
            if not wanted:
                raise InputError(
                    f"line {records.line(0)}: the alignment of another query, {quoted(records.name(0))}, starts here; "
                    "choose one with --query, or split the file with `mmseqs unpackdb`"
                )
            best, gatherer = _better(best, gatherer.table()), Gatherer(wanted, insertions)
        gatherer.add(records)
    if not gatherer.sample.count:
        raise InputError("there is no sequence, only comments or annotation rows")
    best = _better(best, gatherer.table())
    if best is None:
        raise wanted.not_found(*gatherer.first)
    return best


def _better(earlier: Table | None, later: Table | None) -> Table | None:
    """A sequence can be a hit in one alignment and the query of another."""
    return min(filter(None, (earlier, later)), key=lambda table: table.query_row > 0, default=None)


def _stretches(text: Text, wanted: Wanted) -> Iterator[tuple[bool, Records]]:
    """Yield runs of rows, and for each whether it is the first of the file or the first after a NUL."""
    fresh = True
    for line, data in text.pieces(b"\n>"):
        parts = data.split(b"\0") if b"\0" in data else [data]
        for index, part in enumerate(parts):
            fresh |= index > 0
            records = _split(Piece(line, part), fresh, wanted)
            if records.rows:
                yield fresh, records
                fresh = False
            if len(parts) > 1:
                line += part.count(b"\n")


def _split(piece: Piece, at_start: bool, wanted: Wanted) -> Records:
    """Cut a piece into records. Annotation rows are sought only near an alignment's start."""
    data = piece.data
    if not data.startswith(b">") or (b"#" in data and b"\n#" in data):  # the first search is far quicker
        data = _COMMENTS_AND_INDENTS.sub(b"", data)
    data += b"\n"
    codes = np.frombuffer(data, np.uint8)
    line_starts = np.r_[0, np.flatnonzero(codes == ord("\n")) + 1]
    title_lines = np.flatnonzero(codes[line_starts[:-1]] == ord(">"))  # as numbers of lines, from 0
    title_starts, row_starts = line_starts[title_lines].tolist(), line_starts[title_lines + 1].tolist()
    bounds = [*title_starts, len(data)]
    before = data[: bounds[0]]
    if before.strip():
        line = piece.line + before.count(b"\n", 0, len(before) - len(before.lstrip()))
        raise InputError(f"line {line}: {quoted(before.strip().splitlines()[0])} comes before any '>' line")
    rows = [data[start:stop] for start, stop in zip(row_starts, bounds[1:], strict=True)]

    def title(place: int) -> bytes:
        return data[title_starts[place] + 1 : row_starts[place]].strip()

    if at_start and len(rows) > 1:
        leading = range(min(len(rows), _LEADING_ROWS))
        subjects = frozenset([name_of(piece.data.lstrip()[1:200]), *(name_of(title(place)) for place in leading)])
        suspects = [
            place for place, start in enumerate(title_starts) if place in leading or data[start + 3 : start + 4] == b"_"
        ]
        for place in reversed([place for place in suspects if wanted.skips(title(place), rows[place], subjects)]):
            title_lines = np.delete(title_lines, place)
            del rows[place], title_starts[place], row_starts[place]
    return Records(rows, title, lambda place: piece.line + int(title_lines[place]) + bool(rows[place].strip()))
