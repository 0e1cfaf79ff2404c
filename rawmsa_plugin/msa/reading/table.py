"""What every parser produces: the query, and a sample of rows that is bounded in size."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rawmsa_plugin.msa.reading import limits


@dataclass(kw_only=True)
class Table:
    """Rows 0, `stride`, 2 `stride`, ... of a file's `count`, as ASCII codes under a query that may have gaps."""

    name: bytes
    query: bytes
    query_row: int
    rows: NDArray[np.uint8]
    stride: int
    count: int


def too_many(rows: int, width: int) -> bool:
    """Whether a sample of this shape must be thinned."""
    return rows > limits.KEPT_ROWS or rows * width > limits.KEPT_CELLS


class Sample:
    """Every `stride`-th of the equally long rows given so far; the stride doubles whenever they are too many."""

    def __init__(self, stride: int = 1) -> None:
        self.rows: list[bytes] = []
        self.stride, self.count = stride, 0

    def extend(self, packed: bytes, width: int) -> None:
        """Offer the next rows, given end to end with one byte between each two."""
        starts = range(0, len(packed) + 1, width + 1)
        self.rows += [packed[start : start + width] for start in starts[-self.count % self.stride :: self.stride]]
        self.count += len(starts)
        while self.rows and too_many(len(self.rows), len(self.rows[0])):
            self.rows, self.stride = self.rows[::2], 2 * self.stride

    def matrix(self) -> NDArray[np.uint8]:
        """The kept rows as one array."""
        return np.frombuffer(b"".join(self.rows), np.uint8).reshape(len(self.rows), -1)
