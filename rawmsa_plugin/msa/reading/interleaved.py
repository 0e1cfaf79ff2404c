"""Stockholm and Clustal: blocks of columns, each with a named line for every row."""

import re
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import InputError
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.msa.reading.insertions import as_a3m
from rawmsa_plugin.msa.reading.letters import BLANKS, columns_of, quoted, refuse_invalid, residues_of
from rawmsa_plugin.msa.reading.query import Candidate, Wanted, check_query
from rawmsa_plugin.msa.reading.table import Sample, Table, too_many
from rawmsa_plugin.msa.reading.text import Text

_DESCRIPTION = re.compile(rb"#=GS\s+(\S+)\s+DE\s+(.*\S)")
Line = tuple[int, bytes, bytes, bool]  # its number, the row's name, its letters, and whether it may start a block


def read_stockholm(text: Text, wanted: Wanted) -> Table:
    """Read a Stockholm file. A row's title is its name and its description."""
    titles: dict[bytes, bytes] = {}
    table = read_interleaved(_stockholm_lines(text, titles), wanted)
    table.titles = [titles.get(name, name) for name in table.titles]
    return table


def _stockholm_lines(text: Text, titles: dict[bytes, bytes]) -> Iterator[Line]:
    """Yield the sequence lines, and note the titles."""
    ended, number = False, 0
    for number, line in text.lines():
        description = _DESCRIPTION.match(line) if line.startswith(b"#=GS") else None
        if description:
            titles[description[1]] = b"%s %s" % description.groups()
        words = [] if line[:1] == b"#" else line.strip(BLANKS).split()
        if not words or words[0][:1] == b"#":
            continue
        if ended:
            raise InputError(f"line {number}: a second alignment starts here; give each its own file")
        ended = words[0] == b"//"
        if not ended:
            yield number, words[0], b"".join(words[1:]), True
    if not ended:
        raise InputError(f"line {number}: the closing '//' is missing, so the file is cut short")


def clustal_lines(text: Text) -> Iterator[Line]:
    """Yield the sequence lines of a Clustal file. Names may repeat, so a block starts only after a break."""
    lines = text.lines()
    next(line for _, line in lines if line.strip())
    after_break = True
    for number, line in lines:
        words = line.split() if line.strip(BLANKS + b"*:.") else []  # a line of conservation marks has none
        if words:
            yield number, words[0], b"".join(words[1 : -1 if words[-1].isdigit() else None]), after_break
        after_break = not words


class _Block:
    """One block's lines: checked, sampled, and with the query's set aside."""

    def __init__(self, line: int, stride: int) -> None:
        self.line, self.sample = line, Sample(stride)
        self.query, self.names_checksum = b"", 0

    def add(self, number: int, name: bytes, letters: bytes) -> None:
        refuse_invalid(letters, number, name)
        row, rows = columns_of(letters), self.sample.rows
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"line {number}: row {quoted(name)} has {len(row)} columns in this block, "
                f"but the first row has {len(rows[0])}"
            )
        self.names_checksum = zlib.crc32(name, self.names_checksum)
        self.sample.extend(row, len(row))


class _Joiner:
    """Joins blocks side by side. Unless the query is sought by its sequence, only its columns are kept of each."""

    def __init__(self, wanted: Wanted, line: int) -> None:
        self.wanted = wanted
        self.keeps_all_columns = wanted.title is None and wanted.sequence is not None
        self.first = self.block = _Block(line, 1)
        self.names: list[bytes] = []
        self.candidates: list[Candidate] = []
        self.parts: list[NDArray[np.uint8]] = []
        self.a3m_parts: list[list[bytes]] = []
        self.query, self.query_row, self.stride = b"", -1, 1

    def add(self, number: int, name: bytes, letters: bytes, may_start: bool) -> None:
        if may_start and self.names and name == self.names[0]:
            self._close_block()
            self.block = _Block(number, self.stride)
        if self.block is self.first:
            if self.wanted.fit(name) or (self.wanted.title is None and not self.names):
                self.candidates.append(Candidate(len(self.names), name, letters))
            self.names.append(name)
        elif self.block.sample.count == self.query_row:
            self.block.query = letters
        self.block.add(number, name, letters)

    def _choose_query(self) -> None:
        """By name alone, since the first block shows too little of each sequence."""
        if not self.candidates:
            raise self.wanted.not_found(self.names[0], b"")
        self.query_row = Wanted(self.wanted.title).choose([each._replace(row=b"") for each in self.candidates]).place
        self.first.query = next(each.row for each in self.candidates if each.place == self.query_row)

    def _close_block(self) -> None:
        block, names = self.block, self.names
        if block is self.first:
            self._choose_query()
        if (block.sample.count, block.names_checksum) != (len(names), self.first.names_checksum):
            raise InputError(
                f"line {block.line}: the {block.sample.count} rows of this block are not the {len(names)} of the "
                "first, in their order"
            )
        self.query += block.query
        self._thin(block.sample.stride // self.stride)
        kept = (np.frombuffer(columns_of(block.query), np.uint8) != GAP) | self.keeps_all_columns
        self.parts.append(block.sample.matrix().compress(kept, 1))
        if not self.keeps_all_columns:
            self.a3m_parts.append(as_a3m(block.sample.rows, block.query, has_insertions=False))
        while too_many(len(self.parts[0]), sum(part.shape[1] for part in self.parts)):
            self._thin(2)

    def _thin(self, factor: int) -> None:
        self.parts = [np.ascontiguousarray(part[::factor]) for part in self.parts]
        self.a3m_parts = [part[::factor] for part in self.a3m_parts]
        self.stride *= factor

    def table(self) -> Table:
        self._close_block()
        rows, query, place = np.hstack(self.parts), self.query, self.query_row
        if self.keeps_all_columns:
            texts = [row.tobytes() for row in rows]
            found = next((place for place, text in enumerate(texts) if self.wanted.has_sequence(text)), None)
            if found is None:
                raise self.wanted.not_found(self.names[0], query)
            query, place = texts[found] if found else query, found * self.stride
            a3m_rows = as_a3m(texts, query, has_insertions=False)
        else:
            a3m_rows = [b"".join(pieces) for pieces in zip(*self.a3m_parts, strict=True)]
        check_query(self.names[place], query)
        return Table(
            title=self.names[place],
            query=columns_of(query) if self.keeps_all_columns else residues_of(query),
            query_row=place,
            rows=rows,
            titles=self.names[:: self.stride],
            a3m_rows=a3m_rows,
            stride=self.stride,
            count=len(self.names),
        )


def read_interleaved(lines: Iterator[Line], wanted: Wanted) -> Table:
    """Read the lines of a Stockholm or Clustal file."""
    joiner = None
    is_skipped: dict[bytes, bool] = {}  # decided in the first block, for all
    for number, name, letters, may_start in lines:
        if name not in is_skipped:
            is_skipped[name] = wanted.skips(name, letters)
        if not is_skipped[name]:
            joiner = joiner or _Joiner(wanted, number)
            joiner.add(number, name, letters, may_start)
    if joiner is None:
        raise InputError("there is no sequence, only a header")
    return joiner.table()
