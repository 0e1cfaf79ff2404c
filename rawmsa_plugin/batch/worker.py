"""Do one job: read, predict and write. This is what runs in each process, thread or Dask worker."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rawmsa_hooks import Alignment, ExportRequest, InputError, Settings
from rawmsa_plugin._util.files import write_together
from rawmsa_plugin._util.guard import refuse_overwriting
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.outcomes import Outcome, summarise
from rawmsa_plugin.batch.receipts import Receipt
from rawmsa_plugin.export.writer import find_formats, render
from rawmsa_plugin.msa.reading import read_alignments
from rawmsa_plugin.predicting.plan import follow_plan, make_plan

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Task:
    """What to do with every job.

    `fingerprint` stands for everything but the input that decides the results; with one, receipts are written and,
    unless `force` is set, trusted. A job with a chain over `longest` is handed back undone.
    """

    folder: Path
    formats: tuple[str, ...]
    only: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    settings: Settings
    query: str | None = None
    sequence: str | None = None
    input_format: str | None = None
    fingerprint: str | None = None
    force: bool = False
    longest: int | None = None


def failure(job: Job, message: str) -> list[Outcome]:
    """The outcome of a job that failed, with a message that names its input."""
    source = ",".join(job.sources)
    named = any(each in message for each in job.sources)
    return [
        Outcome(name=job.name, input=source, status="failed", messages=[message if named else f"{source}: {message}"])
    ]


def do_job(job: Job, task: Task) -> list[Outcome] | None:
    """Return an outcome for each chain, or None for a job that is too long. No error escapes."""
    try:
        rereadable = all(Path(source).is_file() for source in job.sources)
        receipt = Receipt(job, task.folder, task.fingerprint) if task.fingerprint and rereadable else None
        if receipt and not task.force and (kept := receipt.outcomes()):
            return [replace(outcome, input=",".join(job.sources)) for outcome in kept]
        read = [
            read_alignments(source, query=task.query, sequence=task.sequence, format=task.input_format)
            for source in map(_source, job.sources)
        ]
        if len({len(chains) for chains in read}) > 1:
            raise InputError("these alignments cannot be averaged: they have different numbers of chains")
        if task.longest and rereadable and max(chain.length for chain in read[0]) > task.longest:
            return None
        outcomes = [
            _do_chain(job, task, f"{job.name}.chain{number}" if len(read[0]) > 1 else job.name, alignments)
            for number, alignments in enumerate(zip(*read, strict=True), 1)
        ]
        if receipt:
            receipt.sign(outcomes)
    except Exception as error:  # whatever goes wrong with one input must not stop the rest
        logger.debug("%s failed", job.name, exc_info=True)
        return failure(job, describe(error))
    return outcomes


def _source(source: str) -> str | Path:
    return source if source == "-" else Path(source)


def _do_chain(job: Job, task: Task, name: str, alignments: Sequence[Alignment]) -> Outcome:
    host = default_host()
    prediction = follow_plan(host, make_plan(host, task.only, task.models), alignments, task.settings)
    formats = {task.folder / (name + each.suffix): each for each in find_formats(host, task.formats)}
    contents, cautions = render(host, ExportRequest(prediction=prediction, alignment=alignments[0]), formats)
    refuse_overwriting(contents, job.sources)
    write_together(contents)
    messages = [*prediction.cautions, *cautions]
    return summarise(name, ",".join(job.sources), prediction, messages, [path.name for path in contents])
