"""rawmsa predict MSA... -o DIR"""

import argparse
import hashlib
import json
import sys
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from tqdm import tqdm

from rawmsa_hooks import Host, InputError, Settings
from rawmsa_plugin._util.devices import choose_device
from rawmsa_plugin._util.files import PARTIAL, write_whole
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import printable
from rawmsa_plugin.batch.cluster import run_on_cluster
from rawmsa_plugin.batch.jobs import Job, expand, make_jobs, read_list
from rawmsa_plugin.batch.local import Finished, run_locally
from rawmsa_plugin.batch.outcomes import Outcome, results_table
from rawmsa_plugin.batch.worker import Task
from rawmsa_plugin.cli import options
from rawmsa_plugin.export.writer import check_needs, find_formats
from rawmsa_plugin.msa.reading import FORMATS, read_sequence
from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.predicting.plan import Plan, make_plan

_DEFAULT_FORMAT_OF = {"ss": "ss2", "rsa": "solv", "contacts": "rr"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", metavar="MSA", nargs="*", help="an alignment, a folder of them, or - for standard input"
    )
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to")
    options.add_model_options(parser)
    parser.add_argument(
        "--format",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="what to write (default: ss2,solv,rr,npz); `rawmsa providers` lists all",
    )
    options.add_compute_options(parser)
    reading = parser.add_argument_group("reading")
    reading.add_argument("--query", metavar="NAME", help="the query's row (default: the first)")
    reading.add_argument(
        "--query-fasta", metavar="FILE", type=Path, help="the query's sequence, to find or check its row"
    )
    reading.add_argument("--input-format", choices=FORMATS, help="overrule what the content suggests")
    reading.add_argument("--average", action="store_true", help="the inputs have one query: write their mean")
    batch = parser.add_argument_group("many inputs")
    batch.add_argument("--list", metavar="FILE", type=Path, help="more inputs, one path a line")
    batch.add_argument("--force", action="store_true", help="redo what an earlier run finished")
    batch.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    batch.add_argument("--json", action="store_true", help="print a summary on standard output")


def run(arguments: argparse.Namespace) -> int:
    began, host = time.time(), default_host()
    plan = make_plan(host, arguments.only, arguments.model)
    formats = find_formats(host, arguments.format or [*(_DEFAULT_FORMAT_OF[feature] for feature in plan), "npz"])
    for each in formats:
        check_needs(each, [*plan, "alignment"])
    if arguments.device not in (None, "cpu") and not arguments.scheduler:
        choose_device(arguments.device)
    given = arguments.inputs + (read_list(arguments.list) if arguments.list else [])
    if not (jobs := make_jobs(expand(given, arguments.output), [each.suffix for each in formats])):
        raise InputError("give at least one alignment")
    if arguments.average:
        jobs = [Job(jobs[0].name, tuple(job.sources[0] for job in jobs))]
    task = Task(
        folder=arguments.output,
        formats=tuple(each.name for each in formats),
        only=tuple(arguments.only),
        models=tuple(arguments.model),
        settings=Settings(device=arguments.device, max_rows=arguments.max_rows),
        query=arguments.query,
        sequence=read_sequence(arguments.query_fasta).sequence if arguments.query_fasta else None,
        input_format=arguments.input_format,
    )
    if is_batch := len(jobs) > 1 or bool(arguments.list) or jobs[0].sources[0] not in given:
        task = replace(task, fingerprint=_fingerprint(host, plan, task), force=arguments.force)
    task.folder.mkdir(parents=True, exist_ok=True)
    if arguments.scheduler:
        outcomes = _follow(jobs, run_on_cluster(jobs, task, arguments.scheduler, arguments.threads))
    else:
        outcomes = _follow(jobs, run_locally(jobs, task, "contacts" in plan, arguments.threads))
    counts = {status: sum(each.status == status for each in outcomes) for status in ("done", "kept", "failed")}
    if is_batch:
        write_whole(task.folder / "results.tsv", results_table(outcomes))
        _sweep(task.folder, began)
        if counts["failed"] or sys.stderr.isatty():
            tally = ", ".join(f"{count} {status}" for status, count in counts.items())
            print(f"rawmsa: {tally}; see {task.folder / 'results.tsv'}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(counts | {"results": [asdict(each) for each in outcomes]}, indent=2))
    return int(counts["failed"] > 0)


def _follow(jobs: list[Job], finished: Finished) -> list[Outcome]:
    """Report each job as it ends, and return the outcomes in the order of the inputs."""
    outcomes = {}
    for job, found in tqdm(finished, total=len(jobs), unit="alignment", disable=None if len(jobs) > 1 else True):
        outcomes[job.name] = found
        for each in found:
            prefix = "error" if each.status == "failed" else each.name
            lines = [f"{prefix}: {message}" for message in each.messages if each.status != "kept"]
            if len(jobs) == 1 and each.status == "done" and sys.stderr.isatty():
                depth = f", {each.rows_kept} of {each.rows_read} rows, effective depth {each.effective_depth}"
                used = f"query {each.query!r}, {each.length} residues{depth * bool(each.rows_read)}"
                lines.append(f"{used}: wrote {', '.join(each.files)}")
            for line in lines:
                tqdm.write(f"rawmsa: {printable(line)}", sys.stderr)
    return [each for job in jobs for each in outcomes[job.name]]


def _fingerprint(host: Host, plan: Plan, task: Task) -> str:
    """A checksum of the options, the plugins' versions and the shipped weights."""
    versions = sorted({(package.project_name, package.version) for _, package in host.manager.list_plugin_distinfo()})
    weights = [path.read_bytes() for path in sorted(SHIPPED.glob("*.json"))]
    decisive = replace(task, folder=Path(), settings=replace(task.settings, device=None))
    return hashlib.sha256(repr((decisive, plan, versions, weights)).encode()).hexdigest()


def _sweep(folder: Path, began: float) -> None:
    """Remove the half-written files of a killed run."""
    for path in folder.glob(f"{PARTIAL}*"):
        with suppress(FileNotFoundError):  # another run has just finished it
            if path.stat().st_mtime < began:
                path.unlink()
