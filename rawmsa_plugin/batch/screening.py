"""Rank many pairs of proteins by how surely they touch."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import is_stream, write_whole
from rawmsa_plugin._util.guard import protecting, refuse_overwriting
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.outcomes import Outcome
from rawmsa_plugin.batch.predicting import Workers, fingerprint_of
from rawmsa_plugin.batch.reporter import Reporter, progress
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.predicting.plan import model_files
from rawmsa_plugin.predicting.predictor import Choices, Predictor

MOST_PAIRS = 2_000_000
_COLUMNS = (
    "name",
    "interface_score",
    "interface_contacts",
    "paired_rows",
    "effective_depth",
    "length",
    "status",
    "input",
)


def screen(
    pairs: Sequence[tuple[str, ...]], table: Path, choices: Choices, workers: Workers, reporter: Reporter, force: bool
) -> None:
    """Score each pair, given as one complex's file or as two chains' files, and write the table, best first.

    Receipts beside the table let a stopped screen go on.
    """
    if not pairs:
        raise InputError("there is no pair to screen")
    predictor = Predictor(choices)
    for provider in predictor.interface_providers or predictor.plan["contacts"]:
        predictor.host.require(provider, "interface")
    task = Task(folder=table.parent, step="screen", choices=choices, pairs=True, force=force)
    if not is_stream(table):
        task = replace(task, fingerprint=fingerprint_of(predictor, task))
    jobs = [Job(_receipt_name(sources), sources) for sources in pairs]
    outcomes: list[Outcome] = []
    with protecting(
        [*{source for sources in pairs for source in sources}, *model_files(predictor.host, choices.model)]
    ):
        refuse_overwriting(table)
        for _, found in progress(workers.run(jobs, task, has_pairs=True), len(jobs), "pair"):
            for each in found:
                if each.status == "failed":
                    reporter.fail("; ".join(each.messages))
                outcomes.append(replace(each, name="") if each.status == "failed" else each)
        outcomes.sort(key=lambda each: (each.status == "failed", -(each.interface_score or 0), each.input))
        rows = ([*(getattr(each, name) for name in _COLUMNS), "; ".join(each.messages)] for each in outcomes)
        write_whole(table, table_text([*_COLUMNS, "message"], rows))


def _receipt_name(sources: Sequence[str]) -> str:
    return (
        "pair-" + hashlib.sha256(b"\0".join(os.fsencode(os.path.realpath(each)) for each in sources)).hexdigest()[:24]
    )
