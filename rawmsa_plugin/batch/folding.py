"""Fold any number of stored predictions into a folder."""

import time
from collections.abc import Sequence
from dataclasses import replace

from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin.batch.ledger import claim_names
from rawmsa_plugin.batch.outcomes import MODELS, Outcome, require_own_results
from rawmsa_plugin.batch.predicting import Workers, close_batch, fingerprint_of, inputs_in_the_way, report_each
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.predicting.predictor import Predictor


def fold_stored(sources: Sequence[str], task: Task, workers: Workers, reporter: Reporter) -> list[Outcome]:
    """Write NAME.pdb and NAME.pae.json for each, with receipts to resume by, and a table of them all."""
    began, table = time.time(), task.folder / MODELS
    workers.require_device(task.choices.device)
    with protecting(sources):
        task.folder.mkdir(parents=True, exist_ok=True)
        require_own_results(table)
        task = replace(task, fingerprint=fingerprint_of(Predictor(replace(task.choices, restraints=None)), task))
        jobs = claim_names(task.folder, "model-names", sources, task.model_suffixes, by_chain=False)
        task = replace(task, protected=inputs_in_the_way(task, jobs))
        outcomes = report_each(jobs, workers.run(jobs, task, has_pairs=True), reporter, "model")
        close_batch(table, outcomes, began, reporter)
    return outcomes
