"""Write rows as A3M over the query's columns, in which lower case marks what a hit has and the query lacks."""

import re
import string
from collections.abc import Sequence

import numpy as np

from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.msa.reading.letters import BLANKS, TABLE

_LOWER_CASE = string.ascii_lowercase.encode()
_KEEPING_CASE = bytes(code if code in _LOWER_CASE else TABLE[code] for code in range(256))
_TO_LOWER_CASE = ord("a") - ord("A")
_ROWS_AT_ONCE = 1024


def as_a3m(rows: Sequence[bytes], query: bytes, has_insertions: bool) -> list[bytes]:
    """`has_insertions` says that lower case already marks insertions, in the rows and in the query."""
    table, ignored = (_KEEPING_CASE, BLANKS + b".") if has_insertions else (TABLE, BLANKS)
    query, rows = query.translate(table, ignored), [row.translate(table, ignored) for row in rows]
    if not query or (query.isupper() and GAP not in query):
        return rows
    groups = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    return [row for group in groups for row in _over_query(group, query)]


def _over_query(rows: Sequence[bytes], query: bytes) -> list[bytes]:
    """Turn the columns where the query has a gap into insertions, and the query's own insertions into columns."""
    query_codes = np.frombuffer(query + b"\n", np.uint8)  # the line end counts as one more column
    query_columns = np.flatnonzero(query_codes < ord("a"))
    codes = np.frombuffer(b"\n".join(rows) + b"\n", np.uint8).copy()
    columns = np.flatnonzero(codes < ord("a")).reshape(len(rows), len(query_columns))
    lacking = columns[:, query_codes[query_columns] == GAP]
    codes[lacking] = np.where(codes[lacking] == GAP, ord("."), codes[lacking] + _TO_LOWER_CASE)
    inserted_before = np.diff(query_columns, prepend=-1) - 1
    codes = np.insert(codes, columns.repeat(inserted_before, 1).ravel(), GAP)
    return codes.tobytes().replace(b".", b"").split(b"\n")[:-1]


def cut_a3m(rows: Sequence[bytes], start: int, stop: int) -> list[bytes]:
    """The part of each A3M row that lies over the columns from `start` to `stop`."""
    pattern = re.compile(rb"(?:[a-z]*+[^a-z]){%d}((?:[a-z]*+[^a-z]){%d})" % (start, stop - start))
    return [row[start:stop] if row.isupper() else pattern.match(row)[1] for row in rows]  # type: ignore[index]
