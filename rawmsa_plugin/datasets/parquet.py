"""Datasets as Parquet files, one row a chain. docs/training.md describes the columns."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rawmsa_hooks import Alignment, InputError
from rawmsa_hooks.scales import SS8_STATES, Floats
from rawmsa_plugin._util.files import replacing
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.datasets.annotations import NOTATIONS, kind_of, read_states
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.structures.states import UNKNOWN

FORMAT_VERSION = 2
_VERSION_KEY = b"rawmsa_dataset_version"
_AREA_STEP = 2.0  # A^2
_COORDINATE_STEP = 0.05  # A
_CHAINS_AT_ONCE = 64
_COLUMNS = {
    "id": pa.string(),
    "split": pa.string(),
    "cluster": pa.string(),
    "superfamilies": pa.list_(pa.string()),
    "sequence": pa.string(),
    "ss8": pa.string(),
    "asa": pa.binary(),
    "backbone": pa.binary(),
    "disorder": pa.string(),
    "topology": pa.string(),
    "msa": pa.large_binary(),
}


def read_chains(paths: Iterable[PathLike], splits: Collection[str] | None = None) -> Iterator[Chain]:
    """Yield the chains of each file in turn: all, or those of `splits`. A file without a version is version 1."""
    paths = list(paths)
    if splits:
        _require_splits(paths, splits)
    for path in paths:
        with opened(path) as file:
            label_kind = None
            if "labels" in file.schema_arrow.names:
                label_kind = kind_of(set("".join(file.read(["labels"])["labels"].to_pylist())))
            unread = file.metadata.num_rows
            for batch in file.iter_batches(_CHAINS_AT_ONCE):
                unread -= len(batch)
                for row in batch.to_pylist():
                    if not splits or row["split"] in splits:
                        with naming(f"chain {row['id']!r}"):
                            chain = _decode(row | ({label_kind: row["labels"]} if label_kind else {}))
                        yield chain
            if unread:  # the checksums do not cover a page's header
                raise InputError(f"{unread} chains are missing")


@contextmanager
def opened(path: PathLike) -> Iterator[pq.ParquetFile]:
    """Open a file. Damage that the block meets becomes an `InputError`."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = int((file.schema_arrow.metadata or {}).get(_VERSION_KEY, 1))
            if version > FORMAT_VERSION:
                raise InputError(f"format version {version} needs a newer release")
            yield file
    except (FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: damaged, or not a dataset that this release reads: {error}") from error


def _require_splits(paths: Iterable[PathLike], splits: Collection[str]) -> None:
    present: set[str] = set()
    for path in paths:
        with opened(path) as file:
            present.update(map(str, file.read(["split"])["split"].unique().to_pylist()))
    for split in splits:
        if split not in present:
            raise InputError(f"no chain is in the split {split!r}; the splits are {', '.join(sorted(present))}")


def write_chains(chains: Iterable[Chain], path: PathLike) -> None:
    """Write the chains, a few at a time, with a checksum on each page."""
    schema, rows = pa.schema(_COLUMNS, {_VERSION_KEY: str(FORMAT_VERSION)}), map(_encode, chains)
    with (
        replacing(path) as partial,
        pq.ParquetWriter(partial, schema, compression="zstd", write_page_checksum=True) as writer,
    ):
        while group := list(islice(rows, _CHAINS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(group, schema))


def _encode(chain: Chain) -> dict[str, Any]:
    observed = chain.observed
    centred = chain.backbone - (chain.backbone[observed].mean((0, 1)) if observed.any() else 0)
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
        "disorder": chain.disorder,
        "topology": chain.topology,
        "msa": np.pad(chain.alignment.letters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes(),
    }


def _decode(row: dict[str, Any]) -> Chain:
    length = len(row["sequence"])
    rows = row["msa"].encode() if isinstance(row["msa"], str) else row["msa"]
    letters = np.frombuffer(rows, np.uint8).reshape(-1, length + 1)[:, :length]
    alignment = Alignment(letters=letters, name=row["id"])
    if alignment.sequence != row["sequence"]:
        raise InputError("the alignment's first row is not the sequence")
    known: dict[str, Any] = {kind: read_states(row[kind], kind, length) for kind in NOTATIONS if row.get(kind)}
    if row.keys() & {"ss8", "asa", "backbone"}:
        known |= _decode_structure(row, length)
    chain = Chain.without_structure(row["id"], alignment, row["split"])
    return replace(
        chain, cluster=row.get("cluster", chain.id), superfamilies=tuple(row.get("superfamilies", ())), **known
    )


def _decode_structure(row: dict[str, Any], length: int) -> dict[str, Any]:
    ss8 = row["ss8"]
    unknown = set(ss8) - {*SS8_STATES, UNKNOWN}
    if unknown:
        raise InputError(f"{min(unknown)!r} is no state of ss8; use {SS8_STATES}, and {UNKNOWN} where there is none")
    if not len(ss8) == len(row["asa"]) == length:
        raise InputError(f"ss8 and asa have {len(ss8)} and {len(row['asa'])} values for {length} residues")
    backbone = decode_backbone(row["backbone"], length)
    backbone[[state == UNKNOWN for state in ss8]] = np.nan
    return {"ss8": ss8, "asa": np.frombuffer(row["asa"], np.uint8) * np.float32(_AREA_STEP), "backbone": backbone}


def decode_backbone(stored: bytes, length: int) -> Floats:
    """The L x 3 x 3 coordinates that a column ``backbone`` holds."""
    steps = np.frombuffer(stored, "<i2").reshape(3, -1)
    return (steps.cumsum(1).T * _COORDINATE_STEP).astype(np.float32).reshape(length, 3, 3)
