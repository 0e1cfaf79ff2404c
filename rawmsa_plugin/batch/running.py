"""From sequences to models and reports. Each step is the one that its own command runs."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import InputError, RawMsaError
from rawmsa_plugin._util.files import is_stream
from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.aligning import align_into, searched_files, stand_in_path
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.ledger import claim_names
from rawmsa_plugin.batch.outcomes import RESULTS, Outcome, require_own_results
from rawmsa_plugin.batch.predicting import (
    Workers,
    close_batch,
    complete_task,
    fingerprint_of,
    inputs_in_the_way,
    report_each,
    sources_of,
)
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.export.writer import find_formats
from rawmsa_plugin.msa.queries import Query, is_pasted, read_queries
from rawmsa_plugin.msa.reading import STANDARD_INPUT
from rawmsa_plugin.msa.searching.engines import Engine, NoSearch
from rawmsa_plugin.predicting.plan import model_files


def run_inputs(
    inputs: Sequence[str], engine: Callable[[], Engine], task: Task, workers: Workers, reporter: Reporter
) -> list[Outcome]:
    """Return the outcomes in the order of the inputs. `engine` is called only if some of them are sequences."""
    began, table = time.time(), task.folder / RESULTS
    task, predictor = complete_task(task, workers)
    if "contacts" not in predictor.plan:
        task = replace(task, folding=None)
    elif "interface" not in task.formats:
        task = replace(task, complex_formats=("interface",))
    files, queries = sort_inputs(inputs, task.folder)
    chosen = engine() if any(each and not each.problem for each in queries.values()) else NoSearch()
    with protecting([*files, *model_files(predictor.host, task.choices.model)]):
        task.folder.mkdir(parents=True, exist_ok=True)
        require_own_results(table)
        suffixes = [*(each.suffix for each in find_formats(predictor.host, task.formats)), *task.model_suffixes]
        named = {
            job.name: (job, queries[job.sources[0]]) for job in claim_names(task.folder, "names", queries, suffixes)
        }
        aligned, outcomes = search_all(
            [(name, query) for name, (_, query) in named.items() if query], chosen, task.folder, task.force, reporter
        )
        jobs = [aligned.get(name, job) for name, (job, query) in named.items() if not query or name in aligned]
        task = replace(task, fingerprint=fingerprint_of(predictor, task))
        task = replace(task, protected=inputs_in_the_way(task, jobs), shares_viewer=len(named) > 1)
        outcomes += report_each(jobs, workers.run(jobs, task, "contacts" in predictor.plan), reporter, "protein")
        order = {name: place for place, name in enumerate(named)}
        outcomes.sort(key=lambda each: order.get(each.name, order.get(each.name.rpartition(".chain")[0], 0)))
        close_batch(table, outcomes, began, reporter)
    return outcomes


def sort_inputs(inputs: Sequence[str], output: Path) -> tuple[list[str], dict[str, Query | None]]:
    """Return the files that are read; and in order, each query under its stand-in path and each alignment's path."""
    files, queries = [], dict[str, Query | None]()
    searched = searched_files(output)
    if not inputs:
        raise InputError("give at least one sequence, or a file of them")
    for given in inputs:
        for source in [given] if is_pasted(given) else sources_of([given], output, searched):
            files.append(source)
            try:
                found = read_queries(source)
                if found is None and (source == STANDARD_INPUT or is_pasted(source) or is_stream(Path(source))):
                    raise InputError("this is no sequence; an alignment must be given as a file")
            except (RawMsaError, OSError) as error:
                found = [Query(Path(source[:80]).stem, source[:80], problem=describe(error))]
            queries |= {source: None} if found is None else {stand_in_path(each): each for each in found}
    return files, queries


def search_all(
    named: Sequence[tuple[str, Query]], engine: Engine, folder: Path, force: bool, reporter: Reporter
) -> tuple[dict[str, Job], list[Outcome]]:
    """Return the job of each query that got its alignment, by name, and the outcomes of those that did not."""
    aligned, failed, queries = {}, [], dict(named)
    for job, problem in align_into(folder, named, engine, force):
        query = queries[job.name]
        if problem is None:
            aligned[job.name] = job
        else:
            reporter.fail(message := problem if query.origin in problem else f"{query.origin}: {query.name}: {problem}")
            failed.append(
                Outcome(name=job.name, input=query.origin, status="failed", query=query.name, messages=[message])
            )
    return aligned, failed
