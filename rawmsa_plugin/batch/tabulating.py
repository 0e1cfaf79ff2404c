"""Join stored predictions into one table of residues."""

from collections.abc import Sequence
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import is_stream, replacing
from rawmsa_plugin.batch.jobs import Job, make_jobs
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.export.table import KINDS, Columns, column_kinds, residue_columns, write_table
from rawmsa_plugin.storage.npz import load_without_distributions


def tabulate(sources: Sequence[str], path: Path, reporter: Reporter) -> None:
    """Write the table, in which each protein has its file's name. A first reading finds the columns."""
    format = "tsv" if is_stream(path) and not path.suffix else path.suffix.lower().removeprefix(".")
    if format not in KINDS:
        raise InputError(f"{path}: a table's name must end in one of {', '.join(f'.{kind}' for kind in KINDS)}")

    def columns_of(job: Job) -> Columns:
        return residue_columns(job.name, load_without_distributions(job.sources[0]))

    kinds: dict[str, str] = {}
    readable = []
    for job, found in reporter.each(_jobs(sources), lambda job: (job, column_kinds(columns_of(job))), "protein"):
        kinds |= found
        readable.append(job)
    if readable:
        with replacing(path) as partial, partial.open("wb") as file:
            write_table(reporter.each(readable, columns_of, "protein"), kinds, file, format)


def _jobs(sources: Sequence[str]) -> list[Job]:
    """A complex whose chains are listed beside it is left out, so that no residue comes twice."""
    listed = set(sources)
    return make_jobs([each for each in sources if each.removesuffix(".npz") + ".chain1.npz" not in listed], [])
