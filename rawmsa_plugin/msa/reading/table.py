"""What every parser produces: the query, and a sample of rows that is bounded in size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rawmsa_plugin.msa.reading import limits


@dataclass(kw_only=True)
class Table:
    """Rows 0, `stride`, 2 `stride`, ... of a file's `count`, as ASCII codes under a query that may have gaps.

    `titles` and `a3m_rows` belong to the same rows, and `title` to the query.
    """

    title: bytes
    query: bytes
    query_row: int
    rows: NDArray[np.uint8]
    titles: list[bytes]
    a3m_rows: list[bytes]
    stride: int
    count: int


def too_many(rows: int, width: int) -> bool:
    """Whether a sample of this shape must be thinned."""
    return rows > limits.KEPT_ROWS or rows * width > limits.KEPT_CELLS


class Sample:
    """Every `stride`-th of the equally long rows given so far; the stride doubles whenever they are too many."""

    def __init__(self, stride: int = 1) -> None:
        self.rows: list[bytes] = []
        self.records: list[tuple[bytes, bytes]] = []
        """The title of each row, and the row as the file has it."""
        self.stride, self.count, self._record_bytes = stride, 0, 0

    def extend(self, packed: bytes, width: int, record: Callable[[int], tuple[bytes, bytes]] | None = None) -> None:
        """Offer the next rows, given end to end with one byte between each two. `record` gives the one at a place."""
        starts = range(0, len(packed) + 1, width + 1)
        taken = slice(-self.count % self.stride, None, self.stride)
        self.rows += [packed[start : start + width] for start in starts[taken]]
        if record:
            records = [record(place) for place in range(len(starts))[taken]]
            self.records += records
            self._record_bytes += _size(records)
        self.count += len(starts)
        while too_many(len(self.rows), width) or self._record_bytes > limits.KEPT_TEXT_BYTES:
            self.rows, self.records, self.stride = self.rows[::2], self.records[::2], 2 * self.stride
            self._record_bytes = _size(self.records)

    def matrix(self) -> NDArray[np.uint8]:
        """The kept rows as one array."""
        return np.frombuffer(b"".join(self.rows), np.uint8).reshape(len(self.rows), -1)


def _size(records: list[tuple[bytes, bytes]]) -> int:
    return sum(len(title) + len(row) for title, row in records)
