"""Delimited tables in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence

DECIMALS = 4


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return round(value, DECIMALS) if isinstance(value, float) else value


def table_text(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = "\t") -> str:
    """Return a table with LF line ends. Floats keep four decimals, and None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(map(_cell, row))
    return text.getvalue()
