"""The steps that a job can take once it is read: predict, fold or screen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from rawmsa_hooks import ExportFormat, ExportRequest, InputError, Prediction, Target
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.interfaces import summarise_interface
from rawmsa_plugin._util.files import write_together
from rawmsa_plugin._util.guard import refuse_foreign
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.batch.jobs import Job
from rawmsa_plugin.batch.modelling import fold_to_file
from rawmsa_plugin.batch.outcomes import Outcome, interface_fields, summarise
from rawmsa_plugin.batch.reporter import naming_source
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.export.writer import find_formats, render, with_alignments
from rawmsa_plugin.folding.options import MODEL_SIGNATURE, FoldOptions
from rawmsa_plugin.predicting.predictor import Predictor
from rawmsa_plugin.storage.npz import load_prediction


def failure(job: Job, cause: str) -> list[Outcome]:
    """The outcome of a job that failed, with a message that names its input."""
    message = cause if any(source in cause for source in job.sources) else naming_source(job, cause)
    return [Outcome(name=job.name, input=str(job), status="failed", messages=[message])]


def predict_job(job: Job, task: Task, predictor: Predictor, targets: Sequence[Target]) -> list[Outcome]:
    """Predict and write each chain, and then the whole of a complex."""
    target, formats = targets[0], find_formats(predictor.host, task.formats)

    def write(name: str, prediction: Prediction, alignments: Target, chosen: Sequence[ExportFormat]) -> Outcome:
        request = with_alignments(ExportRequest(prediction=prediction), alignments)
        contents, cautions = render(
            predictor.host, request, {task.folder / (name + each.suffix): each for each in chosen}
        )
        write_together(contents)
        files = [str(path.relative_to(task.folder)) for path in contents]
        return summarise(name, str(job), prediction, [*prediction.cautions, *cautions], files)

    settings = predictor.settings_for(target)
    chains = predictor.predict_chains(targets, settings)
    if len(chains) == 1:
        return _finished(job, task, chains[0], write(job.name, chains[0], target, formats))
    of_chains = [each for each in formats if "complex" not in each.needs]
    outcomes = [
        write(f"{job.name}.chain{place + 1}", chain, target.subset(place), of_chains)
        for place, chain in enumerate(chains)
    ]
    if "contacts" in predictor.plan and not predictor.interface_providers:
        note = "this model predicts no contacts between chains, so there is no file for the whole complex"
        return [*outcomes[:-1], replace(outcomes[-1], messages=[*outcomes[-1].messages, note])]
    of_whole = [each for each in formats if each.complexes] + find_formats(predictor.host, task.complex_formats)
    try:
        prediction = predictor.predict_whole(targets, chains, settings)
        whole = write(job.name, prediction, target, of_whole)
    except InputError as error:  # such as a pair that is too large, whose chains are written all the same
        return outcomes + failure(job, describe(error))
    news = [message for message in whole.messages if not message.startswith("chain ")]  # the chains have said their own
    return outcomes + _finished(job, task, prediction, replace(whole, messages=news))


def fold_job(job: Job, task: Task) -> list[Outcome]:
    """Fold a stored prediction."""
    prediction = load_prediction(job.sources[0])
    return _finished(job, task, prediction, summarise(job.name, str(job), prediction, [], []))


def _finished(job: Job, task: Task, prediction: Prediction, outcome: Outcome) -> list[Outcome]:
    """Fold the prediction and draw its page, if the task asks. One that cannot be folded keeps its other files."""
    model = None
    if task.folding:
        path = task.folder / (job.name + task.folding.suffix)
        outcome = _with_model(outcome, prediction, path, task, task.folding)
        model = path if outcome.status == "done" else None
    if task.pages:
        from rawmsa_plugin.batch.pages import write_page_beside

        page = task.folder / f"{job.name}.html"
        write_page_beside(prediction, model, page, task.shares_viewer)
        outcome = replace(outcome, files=[*outcome.files, page.name])
    return [outcome]


def _with_model(outcome: Outcome, prediction: Prediction, path: Path, task: Task, options: FoldOptions) -> Outcome:
    later = task.choices.restraints if task.step == "fold" else None  # a fresh prediction remembers them
    try:
        refuse_foreign(path, MODEL_SIGNATURE)
        folded = fold_to_file(prediction, path, options, later, task.choices.device)
    except InputError as error:
        return replace(outcome, status="failed", messages=[naming_source(outcome.input, describe(error))])
    return replace(
        outcome,
        model_confidence=round(folded.confidence, 1),
        files=[*outcome.files, *(each.name for each in folded.files)],
        messages=[*outcome.messages, *folded.messages],
    )


def screen_job(job: Job, predictor: Predictor, target: Target) -> list[Outcome]:
    """Only the pass over the paired rows is run, and none over a chain alone."""
    if len(target.chains) < 2:
        raise InputError("this is one chain; to pair single chains, give --all-pairs or --against")
    outcomes = []
    for chains in combinations(range(len(target.chains)), 2):
        two = target.subset(*chains)
        contacts, (first, second) = (
            predictor.predict_interface([two], predictor.settings),
            chain_spans(two.chain_lengths),
        )
        interface = summarise_interface(chains, contacts.contact[first, second], contacts.provenance)
        outcome = Outcome(
            name=two.name,
            input=str(job),
            status="done",
            length=len(two.sequence),
            effective_depth=interface.paired_depth,
            messages=[caution for run in contacts.provenance for caution in run.cautions],
            **interface_fields(interface),
        )
        outcomes.append(outcome)
    return outcomes
