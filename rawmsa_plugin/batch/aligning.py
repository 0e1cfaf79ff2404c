"""Give each query its NAME.a3m in a folder, unless an earlier run has."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import RawMsaError, Target
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import is_protected
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.ledger import HIDDEN_FOLDER, UNUSABLE
from rawmsa_plugin.batch.reporter import progress
from rawmsa_plugin.msa.a3m import target_text
from rawmsa_plugin.msa.queries import Query
from rawmsa_plugin.msa.searching.engines import Engine, find_targets

_LONGEST_NAME = 80


def stand_in_path(query: Query) -> str:
    """A path that no file has, by which a query is named as a file would be, and is known again."""
    name = re.sub(r"[^\w.+-]+", "_", query.name, flags=re.ASCII).strip("._-+")[:_LONGEST_NAME] or "query"
    root = UNUSABLE if query.problem else "/sequences/"
    return f"{root}{_checksum(query.name, query.text, query.problem)}/{name}.fasta"


def align_into(
    folder: Path, named: Sequence[tuple[str, Query]], engine: Engine, force: bool
) -> Iterator[tuple[Job, str | None]]:
    """Yield for each name the job of its alignment, and the cause if there is none.

    A note in the hidden folder says that a file is ours, and from which search. One that is not ours is never replaced.
    """
    waiting = []
    for name, query in named:
        path, note = folder / f"{name}.a3m", _note(folder, name)
        job, key = Job(name, (str(path),)), _checksum(query.text, engine.fingerprint)
        if query.problem:
            yield job, query.problem
        elif is_protected(path) or (path.exists() and not note.exists()):
            yield job, f"{path} was not written by a search of ours, and would be overwritten; use another folder"
        elif path.exists() and note.read_text() == key and not force:
            yield job, None
        else:
            waiting.append((job, replace(query, name=name), key))
    targets = _each_target([query for _, query, _ in waiting], engine)
    for (job, _, key), found in progress(zip(waiting, targets, strict=True), len(waiting), "search"):
        if isinstance(found, Target):
            write_whole(_note(folder, job.name), "")
            write_whole(job.sources[0], target_text(found))
            write_whole(_note(folder, job.name), key)
        yield job, None if isinstance(found, Target) else describe(found)


def searched_files(folder: Path) -> set[str]:
    """The names of the alignments that searches wrote in a folder."""
    return {f"{path.stem}.a3m" for path in _note(folder, "any").parent.glob("*.key")}


def _each_target(queries: Sequence[Query], engine: Engine) -> Iterator[Target | RawMsaError]:
    """If the engine fails as a whole, every query that is left has that error."""
    done = 0
    try:
        for found in find_targets(queries, engine) if queries else ():
            done += 1
            yield found
    except RawMsaError as error:
        yield from [error] * (len(queries) - done)


def _note(folder: Path, name: str) -> Path:
    return folder / HIDDEN_FOLDER / "searched" / f"{name}.key"


def _checksum(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
