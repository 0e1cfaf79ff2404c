"""The alignment that a host passes to providers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.errors import InputError

GAP = ord("-")


@dataclass(frozen=True, eq=False, kw_only=True)
class Alignment:
    """One chain's alignment, with one column for each residue of the query. It is read-only.

    Attributes
    ----------
    letters
        N x L ASCII codes of upper-case letters and ``-``. Row 0 is the query and has no gap.
    name
        The query's name in its source.
    query_row
        The query's place among the sequences of its source, from 0.
    rows_dropped
        How many rows of the source a reader left out of `letters` to bound its memory.
    cautions
        What the reader wants the user to be told. Providers pass it on in their provenance.
    titles, a3m_rows
        Each row's title line, and the row with its insertions in lower case. Both are empty if the source had none.

    Examples
    --------
    >>> alignment = Alignment.from_rows(["MKV", "M-I"])
    >>> alignment.sequence, alignment.depth, alignment.coverage.tolist()
    ('MKV', 2, [2, 1, 2])
    """

    letters: NDArray[np.uint8]
    name: str = "query"
    query_row: int = 0
    rows_dropped: int = 0
    cautions: tuple[str, ...] = ()
    titles: Sequence[bytes] = field(default=(), repr=False)
    a3m_rows: Sequence[bytes] = field(default=(), repr=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copied or unpickled alignment is as read-only as the original."""
        self.__dict__.update(state)
        self.letters.flags.writeable = False

    def __post_init__(self) -> None:
        letters = np.array(self.letters, order="C")  # a copy, which the caller cannot change
        if letters.dtype != np.uint8 or letters.ndim != 2 or letters.size == 0:
            raise InputError(f"letters must be an N x L array of uint8, not {letters.dtype} of shape {letters.shape}")
        invalid = (letters - np.uint8(ord("A")) > 25) & (letters != GAP)
        if invalid.any():
            row, column = np.argwhere(invalid)[0]
            found = chr(letters[row, column])
            raise InputError(f"row {row + 1}, column {column + 1}: {found!r} is not an upper-case letter or '-'")
        if GAP in letters[0]:
            raise InputError("the query (row 1) has gaps; keep only the columns where it has a residue")
        letters.flags.writeable = False
        object.__setattr__(self, "letters", letters)
        for name in ("titles", "a3m_rows"):
            if len(getattr(self, name)) != len(letters):  # they describe the rows of an alignment that was since cut
                object.__setattr__(self, name, ())

    @classmethod
    def from_rows(cls, rows: Sequence[str], name: str = "query") -> Self:
        """Build an alignment from equally long rows without insertions, the ungapped query first."""
        if isinstance(rows, str) or len(rows) == 0:
            raise InputError("rows must be a list of one or more strings")
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(f"row {number} has {len(row)} columns, but the query has {len(rows[0])}")
        codes = np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8)
        return cls(letters=codes.reshape(len(rows), len(rows[0])), name=name)

    @property
    def sequence(self) -> str:
        """The query."""
        return self.letters[0].tobytes().decode()

    @property
    def depth(self) -> int:
        """The number of rows, N."""
        return len(self.letters)

    @property
    def length(self) -> int:
        """The number of columns, L."""
        return self.letters.shape[1]

    @property
    def coverage(self) -> NDArray[np.int32]:
        """For each column, how many rows have a residue there."""
        return (self.letters != GAP).sum(0, dtype=np.int32)
