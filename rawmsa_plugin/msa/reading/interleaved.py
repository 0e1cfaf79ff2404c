"""Stockholm and Clustal: blocks of columns, each with a named line for every row."""

import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import InputError
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.msa.reading.letters import BLANKS, columns_of, quoted, refuse_invalid, residues_of
from rawmsa_plugin.msa.reading.query import Wanted, check_query
from rawmsa_plugin.msa.reading.table import Sample, Table, too_many
from rawmsa_plugin.msa.reading.text import Text

Line = tuple[int, bytes, bytes, bool]  # its number, the row's name, its letters, and whether it may start a block


def stockholm_lines(text: Text) -> Iterator[Line]:
    """Yield the sequence lines of a Stockholm file."""
    ended, number = False, 0
    for number, line in text.lines():
        if line[:1] == b"#" or not (words := line.strip(BLANKS).split()) or words[0][:1] == b"#":
            continue
        if ended:
            raise InputError(f"line {number}: a second alignment starts here; give each its own file")
        if not (ended := words[0] == b"//"):
            yield number, words[0], b"".join(words[1:]), True
    if not ended:
        raise InputError(f"line {number}: the closing '//' is missing, so the file is cut short")


def clustal_lines(text: Text) -> Iterator[Line]:
    """Yield the sequence lines of a Clustal file. Names may repeat, so a block starts only after a break."""
    lines = text.lines()
    next(line for _, line in lines if line.strip())
    after_break = True
    for number, line in lines:
        if words := line.split() if line.strip(BLANKS + b"*:.") else []:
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
        self.wanted, self.by_name = wanted, Wanted(wanted.name)
        self.keeps_all_columns = wanted.name is None and wanted.sequence is not None
        self.first = self.block = _Block(line, 1)
        self.names: list[bytes] = []
        self.parts: list[NDArray[np.uint8]] = []
        self.query, self.query_row, self.stride = b"", -1, 1

    def add(self, number: int, name: bytes, letters: bytes, may_start: bool) -> None:
        if may_start and self.names and name == self.names[0]:
            self._close_block()
            self.block = _Block(number, self.stride)
        if self.block is self.first:
            self._note_name(name, letters)
        if self.block.sample.count == self.query_row:
            self.block.query = letters
        self.block.add(number, name, letters)

    def _note_name(self, name: bytes, letters: bytes) -> None:
        """The query is the first row that fits, unless a later one has the wanted name exactly."""
        self.names.append(name)
        is_open = self.query_row < 0 or name == self.wanted.name != self.names[self.query_row]
        if is_open and self.by_name.find([name], [letters]) is not None:
            self.query_row = len(self.names) - 1

    def _close_block(self) -> None:
        block, names = self.block, self.names
        if block is self.first and self.by_name and self.by_name.find(names, []) is None:
            raise self.by_name.not_found(names[0], b"")
        if (block.sample.count, block.names_checksum) != (len(names), self.first.names_checksum):
            raise InputError(
                f"line {block.line}: the {block.sample.count} rows of this block are not the {len(names)} of the "
                "first, in their order"
            )
        self.query += block.query
        self._thin(block.sample.stride // self.stride)
        kept = (np.frombuffer(columns_of(block.query), np.uint8) != GAP) | self.keeps_all_columns
        self.parts.append(block.sample.matrix().compress(kept, 1))
        while too_many(len(self.parts[0]), sum(part.shape[1] for part in self.parts)):
            self._thin(2)

    def _thin(self, factor: int) -> None:
        self.parts = [np.ascontiguousarray(part[::factor]) for part in self.parts]
        self.stride *= factor

    def table(self) -> Table:
        self._close_block()
        rows, query, place = np.hstack(self.parts), self.query, self.query_row
        if self.keeps_all_columns and residues_of(query) != self.wanted.sequence:
            if (found := self.wanted.find([], [row.tobytes() for row in rows])) is None:
                raise self.wanted.not_found(self.names[0], query)
            query, place = rows[found].tobytes(), found * self.stride
        check_query(name := self.names[place], query)
        query = columns_of(query) if self.keeps_all_columns else residues_of(query)
        return Table(name=name, query=query, query_row=place, rows=rows, stride=self.stride, count=len(self.names))


def read_interleaved(lines: Iterator[Line], wanted: Wanted) -> Table:
    """Read the lines of a Stockholm or Clustal file."""
    joiner = None
    for number, name, letters, may_start in lines:
        if not wanted.skips(name, letters):
            joiner = joiner or _Joiner(wanted, number)
            joiner.add(number, name, letters, may_start)
    if joiner is None:
        raise InputError("there is no sequence, only a header")
    return joiner.table()
