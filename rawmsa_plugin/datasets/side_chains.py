"""Chains with chi angles, on which the `rotamers` network is trained. docs/training.md describes the columns."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from rawmsa_hooks import Alignment
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import decode_backbone, opened
from rawmsa_plugin.structures.amino_acids import MOST_CHIS

_DEGREES_A_STEP, _ABSENT = 2, -128
_ONE_VALID_IN = 20


def has_side_chains(path: PathLike) -> bool:
    """Whether a dataset is one of these."""
    with opened(path) as file:
        return "chi" in file.schema_arrow.names


def read_side_chains(paths: Iterable[PathLike]) -> Iterator[Chain]:
    """Yield each file's chains. Without a column ``split``, one in twenty is ``valid`` and the rest ``train``."""
    for path in paths:
        with opened(path) as file:
            for row in file.read().to_pylist():
                letters = np.frombuffer(row["sequence"].encode(), np.uint8)[None]
                split = row.get("split") or ("train" if zlib.crc32(row["id"].encode()) % _ONE_VALID_IN else "valid")
                steps = np.frombuffer(row["chi"], np.int8).reshape(letters.size, MOST_CHIS)
                yield replace(
                    Chain.without_structure(row["id"], Alignment(letters=letters, name=row["id"]), split),
                    backbone=decode_backbone(row["backbone"], letters.size),
                    chi=np.where(steps == _ABSENT, np.float32(np.nan), steps * np.float32(_DEGREES_A_STEP)),
                )
