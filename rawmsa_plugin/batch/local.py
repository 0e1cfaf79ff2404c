"""Spread jobs over this machine's cores or GPUs."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle

from rawmsa_plugin._util.devices import limit_threads, local_gpus
from rawmsa_plugin._util.resources import available_bytes, usable_cores
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.outcomes import Outcome
from rawmsa_plugin.batch.steps import failure
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.batch.worker import do_job
from rawmsa_plugin.msa.reading import STANDARD_INPUT

Finished = Iterator[tuple[Job, list[Outcome]]]
_JOBS_A_PROCESS = 8  # with fewer, a process does not earn back its start
_BYTES_A_PROCESS = 2 << 30
_LONGEST_SHARED = 800  # a longer chain's pair stage gets the whole machine, after the others
_THREADS_A_GPU = 3  # one computes while the others read and write


def run_locally(jobs: Sequence[Job], task: Task, pairs: bool, threads: int | None) -> Finished:
    """Yield each job's outcomes as it ends. `pairs` says whether the task needs memory quadratic in length."""
    cores = threads or usable_cores()
    processes = min(cores, len(jobs) // _JOBS_A_PROCESS, available_bytes() // _BYTES_A_PROCESS)
    if task.choices.language_model:  # one copy of it is large enough
        processes = 1
    alone = [job for job in jobs if job.sources == (STANDARD_INPUT,) or job.sources[0].startswith("/dev/")]
    shared = [job for job in jobs if job not in alone]
    gpus = local_gpus(task.choices.device) if len(jobs) > 1 else []
    if gpus:
        limit_threads(max(cores // _THREADS_A_GPU, 1))
        tasks = [replace(task, choices=replace(task.choices, device=gpu)) for gpu in gpus]
        yield from _on_gpus(shared, tasks)
    elif processes > 1:
        each = replace(task, longest=_LONGEST_SHARED if pairs else None)
        yield from _in_processes(shared, each, processes, cores // processes, alone.append)
    else:
        alone = list(jobs)
    if alone:
        limit_threads(threads)
    for job in alone:
        yield job, do_job(job, task) or []


def _on_gpus(jobs: Sequence[Job], tasks: Sequence[Task]) -> Finished:
    own, turns = threading.local(), cycle(tasks)
    pool = ThreadPoolExecutor(_THREADS_A_GPU * len(tasks), initializer=lambda: setattr(own, "task", next(turns)))
    try:
        for job, future in _as_they_end(
            pool, lambda job: do_job(job, own.task), deque(jobs), 2 * _THREADS_A_GPU * len(tasks)
        ):
            yield job, future.result() or []
    finally:
        pool.shutdown(cancel_futures=True)


def _in_processes(
    jobs: Sequence[Job], task: Task, processes: int, threads: int, put_off: Callable[[Job], None]
) -> Finished:
    """If a process is killed, the jobs under way are tried again one at a time, so only the guilty one fails."""
    waiting = deque(jobs)
    while waiting:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_process, (threads,))
        suspects = []
        try:
            for job, future in _as_they_end(
                pool, partial(do_job, task=task), waiting, 2 * processes if processes > 1 else 1
            ):
                if isinstance(future.exception(), BrokenProcessPool):
                    suspects.append(job)
                elif future.result() is None:
                    put_off(job)
                else:
                    yield job, future.result() or []
        finally:
            pool.shutdown(cancel_futures=True)
        if processes > 1:
            yield from _in_processes(suspects, task, 1, threads * processes, put_off)
        else:
            yield from ((job, failure(job, "its process was killed, perhaps for lack of memory")) for job in suspects)


def _as_they_end(
    pool: Executor, work: Callable[[Job], list[Outcome] | None], waiting: deque[Job], at_once: int
) -> Iterator[tuple[Job, Future[list[Outcome] | None]]]:
    """Keep a few jobs under way, taking them from `waiting`. If the pool breaks, the rest stay there."""
    running: dict[Future[list[Outcome] | None], Job] = {}
    while True:
        with suppress(BrokenProcessPool):
            while waiting and len(running) < at_once:
                future = pool.submit(work, waiting[0])
                running[future] = waiting.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _start_process(threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()  # PyTorch's import makes many objects that live to the end, and that no collection need visit
    limit_threads(threads)
    gc.freeze()
    gc.enable()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)
