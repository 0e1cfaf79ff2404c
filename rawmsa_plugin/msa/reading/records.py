"""Gather whole rows, as FASTA-like and PSICOV files hold them, into a table."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rawmsa_hooks import InputError
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.msa.reading.insertions import as_a3m
from rawmsa_plugin.msa.reading.letters import (
    BLANKS,
    INSERTIONS,
    INVALID,
    TABLE,
    columns_of,
    name_of,
    quoted,
    refuse_invalid,
)
from rawmsa_plugin.msa.reading.query import Candidate, Wanted, check_query
from rawmsa_plugin.msa.reading.table import Sample, Table

_SEPARATOR = b"\r"  # never in the text, whose line ends are already LF
_MOST_CANDIDATES = 100
_UNALIGNED = "the sequences are not aligned; to predict each, use `rawmsa run`, and else align them first"
_TABLE = TABLE[: _SEPARATOR[0]] + _SEPARATOR + TABLE[_SEPARATOR[0] + 1 :]


class Records(NamedTuple):
    """Rows as written. Titles and line numbers are worked out only when they are needed."""

    rows: Sequence[bytes]
    title: Callable[[int], bytes]
    line: Callable[[int], int]

    def name(self, place: int) -> bytes:
        """The first word of a row's title."""
        return name_of(self.title(place))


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


def _without_stops(rows: Sequence[bytes]) -> list[bytes]:
    return [row.rstrip(BLANKS).removesuffix(b"*") for row in rows]


def _stops_are_extra(rows: Sequence[bytes]) -> bool:
    """Whether a '*' at the end of a row follows the columns, as in a translated query. Aligners make it a column."""
    if not any(b"*" in row for row in rows):
        return False
    return not (_is_even(rows, insertions=True) or _is_even(rows, insertions=False))


class Gatherer:
    """Checks rows as they come, looks for the query, and keeps a bounded sample."""

    def __init__(self, wanted: Wanted, insertions: bool | None) -> None:
        self.wanted, self.insertions, self.sample = wanted, insertions, Sample()
        self.first: tuple[bytes, bytes] = b"", b""
        self.candidates: list[Candidate] = []
        self.drops_stops = False

    def add(self, records: Records) -> None:
        """Take the next rows."""
        if not records.rows:
            return
        if self.sample.count == 0:
            self.first = records.title(0), records.rows[0]
            self.drops_stops = _stops_are_extra(records.rows)
        if self.drops_stops:
            records = records._replace(rows=_without_stops(records.rows))
        if self.insertions is None:
            self.insertions = _has_insertions(records.rows)
        columns = _columns(records.rows, self.insertions)
        if INVALID in columns:
            place = columns.count(_SEPARATOR, 0, columns.index(INVALID))
            refuse_invalid(records.rows[place], records.line(place), records.name(place))
        self._look_for_query(records)
        width = len(self.sample.rows[0] if self.sample.rows else columns.partition(_SEPARATOR)[0])
        joints = len(records.rows) - 1
        if len(columns) != joints * (width + 1) + width or columns[width :: width + 1] != _SEPARATOR * joints:
            if self.candidates:  # words in the query would be the cause
                self._checked(self.candidates[0])
            raise self._ragged(records, [len(row) for row in columns.split(_SEPARATOR)], width)
        self.sample.extend(columns, width, lambda place: (records.title(place), records.rows[place]))

    def _look_for_query(self, records: Records) -> None:
        wanted, everything = self.wanted, range(len(records.rows))
        if wanted.title is not None:
            places = [place for place in everything if wanted.fit(records.title(place))]
        elif self.candidates:
            return
        elif wanted.sequence is not None:
            places = [place for place in everything if wanted.has_sequence(records.rows[place])][:1]
        else:
            places = [0]
        for place in places:
            if len(self.candidates) < _MOST_CANDIDATES or wanted.title == records.title(place):
                found = Candidate(
                    self.sample.count + place, records.title(place), records.rows[place], records.line(place)
                )
                self.candidates.append(found if wanted else self._checked(found))

    @staticmethod
    def _checked(query: Candidate) -> Candidate:
        with naming(f"line {query.line}"):
            check_query(name_of(query.title), query.row)
        return query

    def _ragged(self, records: Records, widths: list[int], width: int) -> InputError:
        place = next(place for place, found in enumerate(widths) if found != width)
        aligned = any(b"-" in row for row in records.rows) or widths.count(width) > len(widths) / 2
        cause = "the row is cut short or misaligned" if aligned else _UNALIGNED
        return InputError(
            f"line {records.line(place)}: row {quoted(records.name(place))} has {widths[place]} columns, "
            f"but the first row has {width}: {cause}"
        )

    def table(self) -> Table | None:
        """The result, or None if the query was not among the rows."""
        if not self.candidates:
            return None
        query = self._checked(self.wanted.choose(self.candidates))
        rows, row = self.sample.matrix(), query.row.translate(None, BLANKS)
        if self.insertions and re.search(b"[a-z.]", row):  # the query's insertions are real; no row is aligned to them
            row = row.replace(b".", b"")
            spread = np.full((len(rows), len(row)), ord("-"), np.uint8)
            spread[:, ~np.isin(np.frombuffer(row, np.uint8), list(INSERTIONS))] = rows
            rows = spread
        frame = row.replace(b"-", b"X") if self.wanted.all_columns else row
        return Table(
            title=query.title,
            query=columns_of(row),
            query_row=query.place,
            rows=rows,
            titles=[title for title, _ in self.sample.records],
            a3m_rows=as_a3m([written for _, written in self.sample.records], frame, bool(self.insertions)),
            stride=self.sample.stride,
            count=self.sample.count,
        )
