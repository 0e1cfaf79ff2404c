"""Gather whole rows, as FASTA-like and PSICOV files hold them, into a table."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading.letters import BLANKS, INSERTIONS, INVALID, TABLE, columns_of, quoted, refuse_invalid
from rawmsa_plugin.msa.reading.query import Wanted, check_query
from rawmsa_plugin.msa.reading.table import Sample, Table

_SEPARATOR = b"\r"  # never in the text, whose line ends are already LF
_TABLE = TABLE[: _SEPARATOR[0]] + _SEPARATOR + TABLE[_SEPARATOR[0] + 1 :]


class Records(NamedTuple):
    """Rows as written. Names and line numbers are worked out only when they are needed."""

    rows: Sequence[bytes]
    name: Callable[[int], bytes]
    line: Callable[[int], int]


def _columns(rows: Sequence[bytes], insertions: bool) -> bytes:
    return _SEPARATOR.join(rows).translate(_TABLE, BLANKS + INSERTIONS if insertions else BLANKS)


def _has_insertions(rows: Sequence[bytes]) -> bool:
    """Tell A3M and A2M, where lower case is an insertion, from aligned FASTA, where case means nothing."""
    first = rows[0].translate(None, BLANKS)
    if first.islower():
        return False
    if not _is_even(rows, insertions=False):
        return True
    # Equally long rows are A2M, or A3M with no insertion yet, if they stay so without their lower case. But a first
    # row of letters alone, some in lower case, is masked and not padded.
    return _is_even(rows, insertions=True) and (first.isupper() or not first.isalpha())


def _is_even(rows: Sequence[bytes], insertions: bool) -> bool:
    return len(set(map(len, _columns(rows, insertions).split(_SEPARATOR)))) == 1


class Gatherer:
    """Checks rows as they come, looks for the query, and keeps a bounded sample."""

    def __init__(self, wanted: Wanted, insertions: bool | None) -> None:
        self.wanted, self.insertions, self.sample = wanted, insertions, Sample()
        self.first: tuple[bytes, bytes] = b"", b""
        self.query: tuple[int, bytes, bytes] | None = None

    def add(self, records: Records) -> None:
        """Take the next rows."""
        if not records.rows:
            return
        if self.sample.count == 0:
            self.first = records.name(0), records.rows[0]
        if self.insertions is None:
            self.insertions = _has_insertions(records.rows)
        columns = _columns(records.rows, self.insertions)
        if INVALID in columns:
            place = columns.count(_SEPARATOR, 0, columns.index(INVALID))
            refuse_invalid(records.rows[place], records.line(place), records.name(place))
        if self.query is None:
            self._look_for_query(records)
        width = len(self.sample.rows[0] if self.sample.rows else columns.partition(_SEPARATOR)[0])
        joints = len(records.rows) - 1
        if len(columns) != joints * (width + 1) + width or columns[width :: width + 1] != _SEPARATOR * joints:
            raise self._ragged(records, [len(row) for row in columns.split(_SEPARATOR)], width)
        self.sample.extend(columns, width)

    def _look_for_query(self, records: Records) -> None:
        names = [records.name(place) for place in range(len(records.rows))] if self.wanted.name else []
        if (place := self.wanted.find(names, records.rows)) is not None:
            self.query = self.sample.count + place, records.name(place), records.rows[place]
            try:
                check_query(*self.query[1:])
            except InputError as error:
                raise InputError(f"line {records.line(place)}: {error}") from None

    def _ragged(self, records: Records, widths: list[int], width: int) -> InputError:
        place = next(place for place, found in enumerate(widths) if found != width)
        aligned = any(b"-" in row for row in records.rows) or widths.count(width) > len(widths) / 2
        cause = "the row is cut short or misaligned" if aligned else "the sequences are not aligned; align them first"
        return InputError(
            f"line {records.line(place)}: row {quoted(records.name(place))} has {widths[place]} columns, "
            f"but the first row has {width}: {cause}"
        )

    def table(self) -> Table | None:
        """The result, or None if the query was not among the rows."""
        if self.query is None:
            return None
        place, name, row = self.query
        rows, row = self.sample.matrix(), row.translate(None, BLANKS)
        if self.insertions and re.search(b"[a-z.]", row):  # the query's insertions are real; no row is aligned to them
            row = row.replace(b".", b"")
            spread = np.full((len(rows), len(row)), ord("-"), np.uint8)
            spread[:, ~np.isin(np.frombuffer(row, np.uint8), list(INSERTIONS))] = rows
            rows = spread
        stride, count = self.sample.stride, self.sample.count
        return Table(name=name, query=columns_of(row), query_row=place, rows=rows, stride=stride, count=count)
