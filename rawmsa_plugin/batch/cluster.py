"""Spread jobs over a Dask cluster whose workers see the same files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.extras import require
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.local import Finished
from rawmsa_plugin.batch.outcomes import Outcome
from rawmsa_plugin.batch.steps import failure
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.batch.worker import do_job
from rawmsa_plugin.msa.reading import STANDARD_INPUT
from rawmsa_plugin.predicting.plan import is_checkpoint, named_models

_AT_ONCE = 2000


def run_on_cluster(jobs: Sequence[Job], task: Task, scheduler: str, threads: int | None) -> Finished:
    """Yield each job's outcomes as it ends. The scheduler gives a lost worker's jobs to another."""
    require("distributed")
    from distributed import Client, as_completed

    if any(STANDARD_INPUT in job.sources for job in jobs):
        raise InputError("a cluster's workers cannot read standard input")
    choices = replace(task.choices, model=[_absolute_model(*named) for named in named_models(task.choices.model)])
    work = partial(_do_job, task=replace(task, folder=task.folder.absolute(), choices=choices), threads=threads or 1)
    try:
        client = Client(scheduler, set_as_default=False)
    except ValueError as error:
        raise InputError(f"{scheduler!r} is not a scheduler's address, such as tcp://node:8786") from error
    with client:
        waiting, running, ending = iter(jobs), {}, as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for job in islice(waiting, count):
                remote = replace(job, sources=tuple(str(Path(source).absolute()) for source in job.sources))
                future = client.submit(work, remote, pure=False)
                running[future] = job
                ending.add(future)

        submit(_AT_ONCE)
        for future in ending:
            job = running.pop(future)
            try:
                yield job, future.result()
            except Exception as error:  # such as a job that kills every worker that takes it
                yield job, failure(job, describe(error))
            submit(1)


def _absolute_model(feature: str, name: str) -> str:
    name = str(Path(name).absolute()) if is_checkpoint(default_host(), name) else name
    return f"{feature}={name}" if feature else name


def _do_job(job: Job, task: Task, threads: int) -> list[Outcome] | None:
    limit_threads(threads)
    return do_job(job, task)
