"""Datasets as Parquet files, one row a chain. docs/training.md describes the columns."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin._util.files import replacing
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.datasets.chains import Chain

FORMAT_VERSION = 1
_VERSION_KEY = b"rawmsa_dataset_version"
_AREA_STEP = 2.0  # A^2
_COORDINATE_STEP = 0.05  # A
_CHAINS_AT_ONCE = 64


def read_chains(paths: Iterable[PathLike], splits: Collection[str] | None = None) -> Iterator[Chain]:
    """Yield the chains of each file in turn: all, or those of `splits`. A file without a version is version 1."""
    for path in paths:
        try:
            with pq.ParquetFile(path) as file:
                if (version := int((file.schema_arrow.metadata or {}).get(_VERSION_KEY, 1))) > FORMAT_VERSION:
                    raise InputError(f"format version {version} needs a newer release")
                for batch in file.iter_batches(_CHAINS_AT_ONCE):
                    yield from (_decode(row) for row in batch.to_pylist() if not splits or row["split"] in splits)
        except (pa.ArrowException, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a dataset that this release reads: {error}") from error


def write_chains(chains: Iterable[Chain], path: PathLike) -> None:
    """Write the chains, a few at a time."""
    text, binary = pa.string(), pa.binary()
    columns = {
        "id": text,
        "split": text,
        "cluster": text,
        "superfamilies": pa.list_(text),
        "sequence": text,
        "ss8": text,
    }
    columns |= {"asa": binary, "backbone": binary, "msa": pa.large_binary()}
    schema, rows = pa.schema(columns, {_VERSION_KEY: str(FORMAT_VERSION)}), map(_encode, chains)
    with replacing(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as writer:
        while group := list(islice(rows, _CHAINS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _encode(chain: Chain) -> dict[str, Any]:
    observed = chain.observed
    centred = chain.backbone - chain.backbone[observed].mean((0, 1))
    steps = np.rint(np.where(observed[:, None, None], centred, 0).reshape(-1, 3) / _COORDINATE_STEP)
    return {
        "id": chain.id,
        "split": chain.split,
        "cluster": chain.cluster,
        "superfamilies": list(chain.superfamilies),
        "sequence": chain.alignment.sequence,
        "ss8": chain.ss8,
        "asa": np.rint(chain.asa / _AREA_STEP).clip(0, 255).astype(np.uint8).tobytes(),
        "backbone": np.diff(steps, axis=0, prepend=0).T.astype("<i2").tobytes(),
        "msa": np.pad(chain.alignment.letters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes(),
    }


def _decode(row: dict[str, Any]) -> Chain:
    length = len(row["sequence"])
    letters = np.frombuffer(row["msa"], np.uint8).reshape(-1, length + 1)[:, :length]
    steps = np.frombuffer(row["backbone"], "<i2").reshape(3, -1)
    chain = Chain(
        id=row["id"],
        split=row["split"],
        cluster=row["cluster"],
        superfamilies=tuple(row["superfamilies"]),
        alignment=Alignment(letters=letters, name=row["id"]),
        ss8=row["ss8"],
        asa=np.frombuffer(row["asa"], np.uint8) * np.float32(_AREA_STEP),
        backbone=(steps.cumsum(1).T * _COORDINATE_STEP).astype(np.float32).reshape(length, 3, 3),
    )
    chain.backbone[~chain.observed] = np.nan
    return chain
