"""What the batches that share an output folder record there, so that none takes another's names or rows."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.batch.jobs import Job, make_jobs

HIDDEN_FOLDER = ".rawmsa"
UNUSABLE = "/unusable/"
"""Starts the stand-in path of an input that wrote nothing. Its name stays free, for when it is corrected."""
_GLIMPSE_BYTES = 1 << 14


@contextmanager
def ledger(folder: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Yield one of the folder's records to change, while other processes wait."""
    path = folder / HIDDEN_FOLDER / f"{kind}.ledger"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        entries: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):
            entries = json.loads(path.read_bytes())
        yield entries
        write_whole(path, json.dumps(entries))


def claim_names(
    folder: Path, kind: str, sources: Iterable[str], suffixes: Sequence[str], by_chain: bool = True
) -> list[Job]:
    """Name the jobs. A name that an earlier batch gave to another input stays with that input."""
    with ledger(folder, kind) as owners:

        def is_free(name: str, source: str) -> bool:
            owner = owners.get(name.casefold())
            if owner is None or owner["glimpse"].startswith(UNUSABLE):
                return True
            return owner["path"] == os.path.realpath(source) or owner["glimpse"] == _glimpse(source)

        jobs = make_jobs(sources, suffixes, is_free, by_chain)
        for job in jobs:
            (source,) = job.sources
            owners[job.name.casefold()] = {"path": os.path.realpath(source), "glimpse": _glimpse(source)}
    return jobs


def _glimpse(source: str) -> str:
    """A checksum of a file's size and start, by which it is known again after a move."""
    with suppress(OSError):
        if Path(source).is_file():
            with Path(source).open("rb") as file:
                return f"{Path(source).stat().st_size}-{hashlib.sha256(file.read(_GLIMPSE_BYTES)).hexdigest()[:16]}"
    return source
