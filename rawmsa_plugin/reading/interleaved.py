"""Stockholm and Clustal: blocks of columns, each with a named line for every row."""

import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import InputError
from rawmsa_plugin.reading.letters import BLANKS, columns_of, is_annotation, quoted, refuse_invalid, residues_of
from rawmsa_plugin.reading.query import Wanted, check_query
from rawmsa_plugin.reading.table import Sample, Table, too_many
from rawmsa_plugin.reading.text import Text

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
    """One block's lines: checked, sampled, and searched for the query's."""

    def __init__(self, line: int, stride: int, query_row: int | None) -> None:
        self.line, self.sample, self.query_row = line, Sample(stride), query_row
        self.query, self.names_checksum = b"", 0

    def add(self, number: int, name: bytes, letters: bytes) -> None:
        refuse_invalid(letters, number, name)
        row, sample = columns_of(letters), self.sample
        if sample.rows and len(row) != len(sample.rows[0]):
            raise InputError(
                f"line {number}: row {quoted(name)} has {len(row)} columns in this block, "
                f"but the first row has {len(sample.rows[0])}"
            )
        if sample.count == self.query_row:
            self.query = letters
        self.names_checksum = zlib.crc32(name, self.names_checksum)
        sample.extend([row])


def read_interleaved(lines: Iterator[Line], wanted: Wanted) -> Table:
    """Join the blocks. Unless the query is to be found by its sequence, only its columns are kept of each."""
    names: list[bytes] = []
    parts: list[NDArray[np.uint8]] = []
    query, stride, by_sequence = b"", 1, wanted.name is None and wanted.sequence is not None
    for block in _blocks(lines, Wanted(wanted.name), names):
        part, query = block.sample.matrix(), query + block.query
        if not by_sequence:
            part = part[:, np.frombuffer(columns_of(block.query), np.uint8) != ord("-")]
        coarsest = max(stride, block.sample.stride)
        parts, stride = (
            [*(each[:: coarsest // stride] for each in parts), part[:: coarsest // block.sample.stride]],
            coarsest,
        )
        while too_many(len(parts[0]), sum(each.shape[1] for each in parts)):
            parts, stride = [each[::2].copy() for each in parts], 2 * stride
    rows, query_row = np.hstack(parts), block.query_row or 0
    if by_sequence and residues_of(query) != wanted.sequence:
        if (place := wanted.find([], [row.tobytes() for row in rows])) is None:
            raise wanted.not_found(names[0], query)
        query, query_row = rows[place].tobytes(), place * stride
    check_query(names[query_row], query)
    query = columns_of(query) if by_sequence else residues_of(query)
    return Table(name=names[query_row], query=query, query_row=query_row, rows=rows, stride=stride, count=len(names))


def _blocks(lines: Iterator[Line], wanted: Wanted, names: list[bytes]) -> Iterator[_Block]:
    """Yield each block once it is whole, and fill `names` from the first."""
    first: _Block | None = None
    block: _Block | None = None
    for number, name, letters, may_start in lines:
        if name[2:3] in b"_n" and is_annotation(name, letters):
            continue
        if block is None or (may_start and name == names[0]):
            if block and first:
                yield _finished(block, first, wanted, names)
            block = _Block(number, first.sample.stride if first else 1, first.query_row if first else None)
            first = first or block
        if block is first:
            names.append(name)
            if (block.query_row is None or name == wanted.name != names[block.query_row]) and wanted.find(
                [name], [letters]
            ) == 0:
                block.query_row = block.sample.count
        block.add(number, name, letters)
    if block is None or first is None:
        raise InputError("there is no sequence, only a header")
    yield _finished(block, first, wanted, names)


def _finished(block: _Block, first: _Block, wanted: Wanted, names: list[bytes]) -> _Block:
    if block is first and wanted and wanted.find(names, []) is None:
        raise wanted.not_found(names[0], b"")
    if (block.sample.count, block.names_checksum) != (len(names), first.names_checksum):
        raise InputError(
            f"line {block.line}: the {block.sample.count} rows of this block are not the {len(names)} of the first, "
            "in their order"
        )
    return block
