"""Datasets as Parquet files, one row a chain."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from rawmsa_hooks import Alignment
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.extras import require
from rawmsa_plugin.files import PathLike

_AREA_STEP = 2.0  # A^2
_COORDINATE_STEP = 0.05  # A


def read_chains(paths: Iterable[PathLike]) -> Iterator[Chain]:
    """Yield the chains of each file in turn."""
    require("pyarrow")
    import pyarrow.parquet as pq

    for path in paths:
        for batch in pq.ParquetFile(path).iter_batches(batch_size=64):
            yield from map(_decode, batch.to_pylist())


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
