"""Do one job: read, predict and write. This is what runs in each process, thread or Dask worker."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rawmsa_hooks import Alignment, ExportRequest, InputError
from rawmsa_plugin._util.files import write_together
from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.outcomes import Outcome, summarise
from rawmsa_plugin.batch.receipts import Receipt
from rawmsa_plugin.batch.reporter import naming_source
from rawmsa_plugin.export.writer import find_formats, render
from rawmsa_plugin.msa.reading import STANDARD_INPUT, read_target
from rawmsa_plugin.predicting.predictor import Choices, Predictor

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Task:
    """What to do with every job.

    Attributes
    ----------
    query, sequence, input_format
        How to read the inputs.
    fingerprint
        Stands for everything but the input that decides the results. With one, receipts are written and, unless
        `force` is set, trusted.
    longest
        A job with more residues is handed back undone.
    protected
        The inputs of the whole batch that an output could land on.
    """

    folder: Path
    formats: tuple[str, ...]
    choices: Choices
    query: str | None = None
    sequence: str | None = None
    input_format: str | None = None
    fingerprint: str | None = None
    force: bool = False
    longest: int | None = None
    protected: tuple[Path, ...] = ()


def failure(job: Job, cause: str) -> list[Outcome]:
    """The outcome of a job that failed, with a message that names its input."""
    message = cause if any(source in cause for source in job.sources) else naming_source(job, cause)
    return [Outcome(name=job.name, input=str(job), status="failed", messages=[message])]


def do_job(job: Job, task: Task) -> list[Outcome] | None:
    """Return an outcome for each chain, or None for a job that is too long. No error escapes."""
    try:
        with protecting(task.protected):
            return _do_job(job, task)
    except Exception as error:  # whatever goes wrong with one input must not stop the rest
        logger.debug("%s failed", job.name, exc_info=True)
        return failure(job, describe(error))


def _do_job(job: Job, task: Task) -> list[Outcome] | None:
    rereadable = all(Path(source).is_file() for source in job.sources)
    receipt = Receipt(job, task.folder, task.fingerprint) if task.fingerprint and rereadable else None
    kept = receipt.outcomes() if receipt and not task.force else None
    if kept:
        return [replace(outcome, input=str(job)) for outcome in kept]
    targets = [
        read_target(_source(each), query=task.query, sequence=task.sequence, format=task.input_format)
        for each in job.sources
    ]
    if len({len(target.chains) for target in targets}) > 1:
        raise InputError("these alignments cannot be averaged: they have different numbers of chains")
    if task.longest and rereadable and max(targets[0].chain_lengths) > task.longest:
        return None
    predictor, is_complex = Predictor(task.choices), len(targets[0].chains) > 1
    outcomes = []
    for number, alignments in enumerate(zip(*(target.chains for target in targets), strict=True), 1):
        outcomes.append(
            _do_chain(job, task, predictor, f"{job.name}.chain{number}" if is_complex else job.name, alignments)
        )
    if receipt:
        receipt.sign(outcomes)
    return outcomes


def _source(source: str) -> str | Path:
    return source if source == STANDARD_INPUT else Path(source)


def _do_chain(job: Job, task: Task, predictor: Predictor, name: str, alignments: Sequence[Alignment]) -> Outcome:
    prediction = predictor.predict_chain(alignments)
    formats = {task.folder / (name + each.suffix): each for each in find_formats(predictor.host, task.formats)}
    contents, cautions = render(predictor.host, ExportRequest(prediction=prediction, alignment=alignments[0]), formats)
    write_together(contents)
    messages = [*prediction.cautions, *cautions]
    return summarise(name, str(job), prediction, messages, [path.name for path in contents])
