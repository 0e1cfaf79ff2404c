"""rawmsa fold PREDICTION -o MODEL.pdb, or rawmsa fold PREDICTION.npz... -o DIR"""

import argparse
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.guard import refuse_overwriting
from rawmsa_plugin.batch.folding import fold_stored
from rawmsa_plugin.batch.inputs import read_list, stored_predictions
from rawmsa_plugin.batch.modelling import fold_to_file
from rawmsa_plugin.batch.predicting import Workers
from rawmsa_plugin.batch.reporter import Reporter, say
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.cli import inputs, options
from rawmsa_plugin.folding.options import MODEL_SUFFIXES, FoldOptions, check_model_path, errors_path
from rawmsa_plugin.predicting.predictor import Choices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions",
        metavar="PREDICTION",
        type=Path,
        nargs="*",
        help=".npz files or folders of them; or one CASP RR, PSICOV or CCMpred file",
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", type=Path, required=True, help="a .pdb or .cif file; or for many, a folder"
    )
    inputs.add_prediction_options(parser)
    options.add_restraints_option(parser)
    parser.add_argument("--details", metavar="FILE", type=Path, help="write what became of each known distance")
    options.add_folding_options(parser)
    options.add_selection_options(parser, min_separation=1)
    options.add_compute_options(parser)
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> int:
    chosen = replace(options.folding(arguments), selection=options.selection(arguments), provider=arguments.provider)
    paths, output = (
        [*arguments.predictions, *map(Path, read_list(arguments.list) if arguments.list else [])],
        arguments.output,
    )
    if not paths:
        raise InputError("give at least one prediction")
    if len(paths) == 1 and not (arguments.list or paths[0].is_dir() or output.is_dir() or not output.suffix):
        _fold_one(paths[0], chosen, arguments)
        return 0
    if output.suffix.lower() in MODEL_SUFFIXES and not output.is_dir():
        raise InputError(f"{output} can hold the models of one prediction; give a folder as the output")
    if arguments.details or arguments.query_fasta:
        raise InputError("--details and --query-fasta go with one prediction and one model's file")
    choices = Choices(device=arguments.device, restraints=tuple(path.absolute() for path in arguments.restraints))
    task = Task(folder=output, step="fold", choices=choices, folding=chosen, force=arguments.force)
    reporter = Reporter()
    outcomes = fold_stored(stored_predictions(paths), task, Workers(arguments.threads, arguments.scheduler), reporter)
    options.print_summary(arguments, outcomes)
    return reporter.exit_status


def _fold_one(path: Path, chosen: FoldOptions, arguments: argparse.Namespace) -> None:
    check_model_path(arguments.output)
    refuse_overwriting(errors_path(arguments.output))
    prediction = inputs.prediction(path, arguments)
    limit_threads(arguments.threads)
    folded = fold_to_file(
        prediction, arguments.output, chosen, arguments.restraints, arguments.device, arguments.details
    )
    for message in folded.messages:
        say(message)
