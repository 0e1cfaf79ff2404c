"""Predict for any number of inputs: check the task, name the jobs, run them, and report each."""

import hashlib
import sys
import time
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.devices import choose_device
from rawmsa_plugin._util.files import remove_abandoned
from rawmsa_plugin._util.guard import is_protected, protecting
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import depth_text
from rawmsa_plugin.batch.cluster import run_on_cluster
from rawmsa_plugin.batch.inputs import expand
from rawmsa_plugin.batch.jobs import Job, make_jobs
from rawmsa_plugin.batch.ledger import claim_names
from rawmsa_plugin.batch.local import Finished, run_locally
from rawmsa_plugin.batch.outcomes import MODELS, RESULTS, Outcome, record_results, require_own_results, tally
from rawmsa_plugin.batch.receipts import files_written
from rawmsa_plugin.batch.reporter import Reporter, progress, say
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.export.writer import check_needs, find_formats
from rawmsa_plugin.measurements.gathering import listed
from rawmsa_plugin.msa.reading import STANDARD_INPUT
from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.predicting.plan import model_files
from rawmsa_plugin.predicting.predictor import Predictor

_DEFAULT_FORMAT_OF = {"ss": "ss2", "rsa": "solv", "contacts": "rr"}
_FORMAT_IF_NAMED = {"disorder": "caid", "topology": "3line"}


@dataclass(frozen=True)
class Workers:
    """Where jobs run: on so many cores of this machine, or on a Dask scheduler's workers."""

    threads: int | None = None
    scheduler: str | None = None

    def run(self, jobs: Sequence[Job], task: Task, has_pairs: bool) -> Finished:
        """Yield each job's outcomes as it ends. `has_pairs` says that the task needs memory quadratic in length."""
        if self.scheduler:
            return run_on_cluster(jobs, task, self.scheduler, self.threads)
        return run_locally(jobs, task, has_pairs, self.threads)

    def require_device(self, device: str | None) -> None:
        """Refuse a device that this machine lacks, if the jobs run here."""
        if device not in (None, "cpu") and not self.scheduler:
            choose_device(device)


def predict_inputs(
    inputs: Sequence[str],
    task: Task,
    workers: Workers,
    reporter: Reporter,
    *,
    average: bool = False,
    from_list: bool = False,
) -> list[Outcome]:
    """Return the outcomes in the order of the inputs, which may be folders.

    Several inputs, a folder or a list make a batch, which keeps receipts and a table of results. With `average`, all
    inputs are alignments of one query.
    """
    began = time.time()
    task, predictor = complete_task(task, workers)
    sources = sources_of(inputs, task.folder)
    if task.pairs and (average or len(sources) < 2):
        raise InputError("--pair takes one alignment for each of two or more different chains, and no --average")
    is_batch = from_list or sources[0] not in inputs or (len(sources) > 1 and not (average or task.pairs))
    read = ["/dev/stdin" if source == STANDARD_INPUT else source for source in sources]
    with protecting([*read, *model_files(predictor.host, task.choices.model)]):
        task.folder.mkdir(parents=True, exist_ok=True)
        suffixes = [each.suffix for each in find_formats(predictor.host, task.formats)]
        if is_batch:
            require_own_results(task.folder / RESULTS)
            task = replace(task, fingerprint=fingerprint_of(predictor, task))
        if task.pairs:
            jobs = [Job("-".join(job.name for job in make_jobs(sources, suffixes)), tuple(sources))]
        elif average:
            jobs = [Job(make_jobs(sources, suffixes)[0].name, tuple(sources))]
        else:
            jobs = claim_names(task.folder, "names", sources, suffixes) if is_batch else make_jobs(sources, suffixes)
        task = replace(task, protected=inputs_in_the_way(task, jobs))
        outcomes = report_each(jobs, workers.run(jobs, task, "contacts" in predictor.plan), reporter, "alignment")
        if is_batch:
            close_batch(task.folder / RESULTS, outcomes, began, reporter)
    return outcomes


def close_batch(table: Path, outcomes: Sequence[Outcome], began: float, reporter: Reporter) -> None:
    """Write the table, tidy its folder, and say how many inputs were done."""
    record_results(table, outcomes)
    remove_abandoned(table.parent, began)
    if reporter.failures or sys.stderr.isatty():
        counts = ", ".join(f"{count} {status}" for status, count in tally(outcomes).items())
        say(f"{counts}; see {table}")


def complete_task(task: Task, workers: Workers) -> tuple[Task, Predictor]:
    """Fill in the default formats and the features that they use, and refuse what no input could give."""
    used = [feature for each in find_formats(default_host(), task.formats) for feature in each.uses]
    task = replace(task, choices=replace(task.choices, also=tuple(used)))
    predictor = Predictor(task.choices)
    if not task.formats:
        defaults = _DEFAULT_FORMAT_OF | (_FORMAT_IF_NAMED if task.choices.only else {})
        task = replace(task, formats=(*(defaults[feature] for feature in predictor.plan if feature in defaults), "npz"))
        task = replace(task, complex_formats=("interface",) if "contacts" in predictor.plan else ())
    for each in find_formats(predictor.host, task.formats):
        check_needs(each, [*predictor.plan, "alignment", "complex"])
    workers.require_device(task.choices.device)
    return task, predictor


def sources_of(inputs: Sequence[str], output: Path, also_ours: Set[str] = frozenset()) -> list[str]:
    """Replace each folder by its alignments, less what we wrote there."""
    reads_output = output.is_dir() and any(Path(each).is_dir() and output.samefile(each) for each in inputs)
    ours = files_written(output) | also_ours | {RESULTS, MODELS} if reads_output else set()

    def is_ours(path: Path) -> bool:
        return (path.name in ours and path.parent.samefile(output)) or path.resolve() == output.resolve()

    sources = list(dict.fromkeys(expand(inputs, is_ours=is_ours)))
    if not sources:
        raise InputError("give at least one alignment")
    return sources


def inputs_in_the_way(task: Task, jobs: Sequence[Job]) -> tuple[Path, ...]:
    """The protected files in the output folder that are named like outputs. Workers have only these to guard."""
    host = default_host()
    formats = find_formats(host, task.formats)
    formats += find_formats(host, [name for each in formats for name in each.companions])
    suffixes = (*(each.suffix.casefold() for each in formats), *task.model_suffixes)
    prefix = jobs[0].name if len(jobs) == 1 else ""
    named = [path for path in task.folder.absolute().iterdir() if path.name.casefold().endswith(suffixes)]
    if any(each.extra_files for each in formats):  # those have two suffixes, or a folder of their own
        named += [*task.folder.absolute().glob("*.*.*"), *task.folder.absolute().glob("*-msas/*")]
    return tuple(path for path in named if path.name.casefold().startswith(prefix.casefold()) and is_protected(path))


def report_each(jobs: Sequence[Job], finished: Finished, reporter: Reporter, unit: str) -> list[Outcome]:
    """Report each job as it ends, and return the outcomes in the order of the inputs."""
    outcomes = {}
    for job, found in progress(finished, len(jobs), unit):
        outcomes[job.name] = found
        for each in found:
            if each.status == "failed":
                reporter.fail("; ".join(each.messages))
            elif each.status == "done":
                for message in each.messages:
                    say(f"{each.name}: {message}")
                if len(jobs) == 1 and (sys.stderr.isatty() or each.interface_score is not None):
                    say(_summary(each))
    return [each for job in jobs for each in outcomes[job.name]]


def _summary(outcome: Outcome) -> str:
    used = f"query {outcome.query!r}, {outcome.length} residues"
    if outcome.rows_kept:
        depth = depth_text(outcome.effective_depth or 0, outcome.rows_kept, outcome.rows_read)
        used += f", {outcome.rows_kept} of {outcome.rows_read} rows, effective depth {depth}"
    if outcome.interface_score is not None:
        used = f"{outcome.paired_rows} paired rows, interface score {outcome.interface_score}"
    if outcome.model_confidence is not None:
        used += f", model confidence {outcome.model_confidence:.0f} of 100"
    return f"{used}: wrote {', '.join(outcome.files)}"


def fingerprint_of(predictor: Predictor, task: Task) -> str:
    """A checksum of the options, the plugins' versions and the files of weights and of known distances."""
    packages = predictor.host.manager.list_plugin_distinfo()
    versions = sorted({(package.project_name, package.version) for _, package in packages})
    weights = [path.read_bytes() for path in sorted(SHIPPED.glob("*.json"))]
    given = (*listed(task.choices.restraints), *listed(task.choices.template))
    weights += [hashlib.sha256(each.read_bytes()).digest() for each in given if isinstance(each, Path)]
    decisive = replace(
        task, folder=Path(), force=False, shares_viewer=False, choices=replace(task.choices, device=None)
    )
    return hashlib.sha256(repr((decisive, predictor.plan, versions, weights)).encode()).hexdigest()
