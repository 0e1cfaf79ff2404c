"""PSICOV's format: one row a line, without names. A lone sequence on one line is the smallest such file."""

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading.letters import BLANKS, INVALID, columns_of, quoted
from rawmsa_plugin.msa.reading.query import Wanted
from rawmsa_plugin.msa.reading.records import Gatherer, Records
from rawmsa_plugin.msa.reading.table import Table
from rawmsa_plugin.msa.reading.text import Piece, Text


def read_psicov(text: Text, wanted: Wanted) -> Table:
    """Read the rows. They are named by their line: ``line_1`` and so on."""
    gatherer = Gatherer(wanted, insertions=None)
    for piece in text.pieces():
        records = _split(piece)
        if records.rows and not gatherer.sample.count:
            _check_start(records, wanted)
        gatherer.add(records)
    table = gatherer.table()
    if table is None:
        raise wanted.not_found(*gatherer.first)
    return table


def _split(piece: Piece) -> Records:
    lines = piece.data.splitlines()
    kept = [place for place, line in enumerate(lines) if line.strip(BLANKS)[:1] not in b"#;"]
    return Records(
        [lines[place] for place in kept],
        lambda row: b"line_%d" % (piece.line + kept[row]),
        lambda row: piece.line + kept[row],
    )


def _check_start(records: Records, wanted: Wanted) -> None:
    first, *others = (columns_of(row) for row in records.rows[:1000])
    place = f"line {records.line(0)}"
    if INVALID in first:
        raise InputError(
            f"{place}: {quoted(records.rows[0])} does not start an alignment that we read "
            "(A3M, A2M, FASTA, Stockholm, Clustal or PSICOV)"
        )
    if b"-" in first and b"*" not in records.rows[0] and not wanted:
        raise InputError(f"{place}: the first row has gaps, so it is not the query; give the query with --query-fasta")
    identities = [sum(map(int.__eq__, first, row)) / len(first) for row in others]
    if others and not any(b"-" in row for row in others) and max(identities) < 0.22 and len(first) >= 30:
        raise InputError(f"{place}: the lines are not aligned; if they are one wrapped sequence, add a '>' line above")
