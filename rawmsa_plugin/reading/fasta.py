"""A3M, A2M and aligned FASTA."""

import re
from collections.abc import Iterator

from rawmsa_hooks import InputError
from rawmsa_plugin.reading.letters import quoted, residues_of
from rawmsa_plugin.reading.query import Wanted
from rawmsa_plugin.reading.records import Gatherer, Records
from rawmsa_plugin.reading.table import Table
from rawmsa_plugin.reading.text import Piece, Text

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
    if (best := _better(best, gatherer.table())) is None:
        raise wanted.not_found(*gatherer.first)
    return best


def _better(earlier: Table | None, later: Table | None) -> Table | None:
    """A sequence can be a hit in one alignment and the query of another."""
    return min(filter(None, (earlier, later)), key=lambda table: table.query_row > 0, default=None)


def _stretches(text: Text, wanted: Wanted) -> Iterator[tuple[bool, Records]]:
    """Yield runs of rows, and for each whether it is the first of the file or the first after a NUL."""
    fresh = True
    for line, data in text.pieces(b"\n>"):
        for index, part in enumerate(parts := data.split(b"\0")):
            fresh |= index > 0
            if (records := _split(Piece(line, part), fresh, wanted)).rows:
                yield fresh, records
                fresh = False
            if len(parts) > 1:
                line += part.count(b"\n")


def _split(piece: Piece, at_start: bool, wanted: Wanted) -> Records:
    """Cut a piece into records. Annotation rows are sought only near an alignment's start."""
    data = piece.data
    if not data.startswith(b">") or (b"#" in data and b"\n#" in data):  # the first search is far quicker
        data = _COMMENTS_AND_INDENTS.sub(b"", data)
    before, *records = (b"\n" + data).split(b"\n>")
    if before.strip():
        line = piece.line + before.count(b"\n", 0, len(before) - len(before.lstrip())) - 1
        raise InputError(f"line {line}: {quoted(before.strip().splitlines()[0])} comes before any '>' line")
    rows = [record.partition(b"\n")[2] for record in records]

    def name(place: int) -> bytes:
        return b"".join(records[place].partition(b"\n")[0].split(maxsplit=1)[:1]) or b"query"

    kept: range | list[int] = range(len(rows))
    if at_start and len(rows) > 1:
        suspects = [place for place, record in enumerate(records) if place < 8 or record[2:3] == b"_"]
        if annotations := {place for place in suspects if wanted.skips(name(place), rows[place])}:
            kept = [place for place in kept if place not in annotations]
            rows = [rows[place] for place in kept]

    def line_of(place: int) -> int:
        above = before.count(b"\n") + sum(record.count(b"\n") + 1 for record in records[: kept[place]])
        return piece.line + above + bool(rows[place].strip())

    return Records(rows, lambda place: name(kept[place]), line_of)
