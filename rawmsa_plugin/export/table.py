"""One tidy table, with a row for each residue of one or many predictions, written a protein at a time."""

import io
from collections.abc import Iterable, Mapping
from functools import partial
from typing import IO, Any

import numpy as np

from rawmsa_hooks import ExportFormat, ExportRequest, Prediction
from rawmsa_plugin._util.messages import printable
from rawmsa_plugin._util.tables import DECIMALS, as_text

DELIMITERS = {"tsv": "\t", "csv": ","}
KINDS = (*DELIMITERS, "parquet")
_ROWS_A_GROUP = 1 << 17
Columns = Mapping[str, Any]


def residue_columns(name: str, prediction: Prediction) -> Columns:
    """`Prediction.to_dict`, after a first column that names the protein."""
    return {"name": np.full(len(prediction.sequence), printable(name))} | prediction.to_dict()


def column_kinds(columns: Columns) -> dict[str, str]:
    """NumPy's letter for the kind of each column's values."""
    return {name: values.dtype.kind for name, values in columns.items()}


def write_table(proteins: Iterable[Columns], kinds: Mapping[str, str], file: IO[bytes], format: str) -> None:
    """Write the columns of `kinds` in one of `KINDS`. A column that a protein lacks is empty for it."""
    import pyarrow as pa

    types = {"U": pa.string(), "i": pa.int32(), "u": pa.int32()}
    schema = pa.schema({name: types.get(kind, pa.float32()) for name, kind in kinds.items()})

    def as_arrow(columns: Columns) -> pa.Table:
        absent = pa.nulls(len(columns["name"]))
        return pa.table({name: columns.get(name, absent) for name in kinds}).cast(schema, safe=False)

    if format == "parquet":
        _write_parquet(map(as_arrow, proteins), schema, file)
        return
    import pyarrow.csv

    delimiter = DELIMITERS[format]
    file.write(f"{delimiter.join(kinds)}\n".encode())
    for columns in proteins:
        name = as_text(str(columns["name"][0]))
        rounded = {key: values.round(DECIMALS) for key, values in columns.items() if values.dtype.kind == "f"}
        table = as_arrow({**columns, **rounded, "name": [name] * len(columns["name"])})
        quoting = "needed" if delimiter in name or '"' in name else "none"
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style=quoting)
        pyarrow.csv.write_csv(table, file, options)


def _write_parquet(tables: Iterable[Any], schema: Any, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        group, rows = [], 0
        for table in tables:
            group.append(table)
            rows += len(table)
            if rows >= _ROWS_A_GROUP:
                writer.write_table(pa.concat_tables(group))
                group, rows = [], 0
        if group:
            writer.write_table(pa.concat_tables(group))


def _one_protein(request: ExportRequest, format: str) -> bytes:
    columns, file = residue_columns(request.prediction.name, request.prediction), io.BytesIO()
    write_table([columns], column_kinds(columns), file, format)
    return file.getvalue()


FORMATS = tuple(
    ExportFormat(
        name=format,
        suffix=f".residues.{format}",
        description="a row for each residue, with every per-residue value",
        needs=(),
        complexes=True,
        render=partial(_one_protein, format=format),
    )
    for format in KINDS
)
