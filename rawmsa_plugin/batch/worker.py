"""Do one job, unless a receipt shows that it is done. This runs in each process, thread or Dask worker."""

import logging
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import Target
from rawmsa_plugin._util.files import is_stream
from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.outcomes import Outcome
from rawmsa_plugin.batch.receipts import Receipt
from rawmsa_plugin.batch.steps import failure, fold_job, predict_job, screen_job
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.msa.pairing import pair
from rawmsa_plugin.msa.reading import STANDARD_INPUT, read_target
from rawmsa_plugin.predicting.predictor import Predictor
from rawmsa_plugin.storage.npz import load_without_distributions

logger = logging.getLogger(__name__)


def do_job(job: Job, task: Task) -> list[Outcome] | None:
    """Return an outcome for each chain and complex, or None for a job that is too long. No error escapes."""
    try:
        with protecting(task.protected):
            return _do_job(job, task)
    except Exception as error:  # whatever goes wrong with one input must not stop the rest
        logger.debug("%s failed", job.name, exc_info=True)
        return failure(job, describe(error))


def _do_job(job: Job, task: Task) -> list[Outcome] | None:
    rereadable = all(source != STANDARD_INPUT and not is_stream(Path(source)) for source in job.sources)
    receipt = Receipt(job, task.folder, task.fingerprint, task.step) if task.fingerprint and rereadable else None
    kept = receipt.outcomes() if receipt and not task.force else None
    if kept:
        return [replace(outcome, input=str(job)) for outcome in kept]
    targets = [] if task.step == "fold" else _read(job, task)
    if task.longest and rereadable:
        whole = targets[0] if targets else load_without_distributions(job.sources[0])
        if len(whole.sequence) > task.longest:
            return None
    if task.step == "fold":
        outcomes = fold_job(job, task)
    elif task.step == "screen":
        outcomes = screen_job(job, Predictor(task.choices), targets[0])
    else:
        outcomes = predict_job(job, task, Predictor(task.choices), targets)
    if receipt and all(each.status == "done" for each in outcomes):
        receipt.sign(outcomes)
    return outcomes


def _read(job: Job, task: Task) -> list[Target]:
    sources = [each if each == STANDARD_INPUT else Path(each) for each in job.sources]
    targets = [
        read_target(each, query=task.query, sequence=task.sequence, format=task.input_format) for each in sources
    ]
    return [pair(targets, name=job.name)] if task.pairs and len(targets) > 1 else targets
