"""Delimited tables in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def table_text(header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = "\t") -> str:
    """Return a table with LF line ends. Floats keep four decimals, and None is an empty cell."""
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(
            as_text(cell) if isinstance(cell, str) else round(cell, 4) if isinstance(cell, float) else cell
            for cell in row
        )
    return text.getvalue()
