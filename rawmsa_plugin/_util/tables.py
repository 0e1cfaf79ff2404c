"""Delimited tables: read as spreadsheets save them, and written so that users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from rawmsa_hooks import InputError

DECIMALS = 4
Row = dict[str, str]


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


def read_rows(lines: Sequence[str], header_pattern: re.Pattern[str]) -> Iterator[tuple[int, Row]]:
    """Yield the header as an empty row, and then each row under it by lower-case column name, each with its line.

    The header is the first line in which the pattern is found twice. Titles above it and blank rows are skipped.
    """
    start = max(range(len(lines)), key=lambda place: min(len(header_pattern.findall(lines[place])), 2))
    delimiter = max("\t;,", key=lines[start].count)
    if delimiter not in lines[start]:
        lines, delimiter = ["\t".join(line.split()) for line in lines], "\t"
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    header = [re.sub(r"[\s_#]|\((a|å)\)", "", name.lower()) for name in next(reader)]
    repeated = [name for name in header if name and header.count(name) > 1]
    if repeated:
        raise InputError(f"line {start + 1}: the column {repeated[0]!r} comes twice")
    yield start + 1, dict.fromkeys(header, "")
    for cells in reader:
        line, cells = start + reader.line_num, [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(f"line {line}: there are {len(cells)} cells, and {len(header)} columns")
        if any(cells) and not cells[0].startswith("#"):
            yield line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
