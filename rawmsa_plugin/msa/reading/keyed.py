"""Boltz's CSV and Chai-1's Parquet: tables of A3M rows with pairing keys. Each key becomes ``key=`` in a title."""

import csv
import io
import re
from collections.abc import Iterable
from typing import IO

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading.text import Text

PARQUET_START = b"PAR1"
BOLTZ_HEADER = re.compile(rb'\s*"?(key"?[,;\t]"?sequence|sequence"?[,;\t]"?key)"?\s*\n')
_NO_KEY = {"", "-1", "-1.0", "nan", "None"}


def boltz_as_a3m(text: Text) -> Text:
    """The rows of a table with the columns ``key`` and ``sequence``."""
    lines = [line.decode() for _, line in text.lines() if line.strip()]
    delimiter = next(each for each in ",;\t" if each in lines[0])
    return _as_a3m((row["sequence"] or "", row["key"], "") for row in csv.DictReader(lines, delimiter=delimiter))


def chai_as_a3m(stream: IO[bytes]) -> Text:
    """The rows of an ``.aligned.pqt`` file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(io.BytesIO(stream.read())).read()
        columns = [table[name].to_pylist() for name in ("sequence", "pairing_key", "comment")]
    except (pa.ArrowException, OSError, KeyError) as error:
        raise InputError(f"this Parquet file is damaged, or no alignment of Chai-1's ({error})") from None
    return _as_a3m(zip(*columns, strict=True))


def _as_a3m(rows: Iterable[tuple[str, object, str | None]]) -> Text:
    records = []
    for number, (row, key, comment) in enumerate(rows, 1):
        words = (comment or "").split() if number > 1 else []
        key = "_".join(str(key).split())
        title = " ".join([*(words or [f"row_{number}"]), *([] if key in _NO_KEY else [f"key={key}"])])
        records.append(f">{title}\n{row}\n")
    return Text(io.StringIO("".join(records)))
