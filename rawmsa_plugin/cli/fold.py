"""rawmsa fold PREDICTION -o MODEL.pdb"""

import argparse
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.batch.reporter import say
from rawmsa_plugin.cli import inputs, options
from rawmsa_plugin.measurements.gathering import gather_known, with_known

_DOUBTFUL, _DOUBTFUL_INTERFACE = 50, 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", type=Path, required=True, help="a .pdb or .cif file")
    options.add_restraints_option(parser)
    parser.add_argument("--details", metavar="FILE", type=Path, help="write what became of each known distance")
    options.add_selection_options(parser, min_separation=1)
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.folding.model import check_model_path, fold, interfaces_of, write_model

    check_model_path(arguments.output)
    limit_threads(arguments.threads)
    prediction = inputs.prediction(arguments)
    later = gather_known(arguments.restraints, None, prediction.sequence, prediction.chain_lengths)
    if arguments.details and not (later or prediction.known):
        raise InputError("--details lists known distances, and there are none; `rawmsa check` lists the predicted ones")
    model = fold(
        prediction,
        restraints=later,
        selection=options.selection(arguments),
        device=arguments.device,
        provider=arguments.provider,
    )
    interfaces = interfaces_of(model, prediction)
    remarks = [f"interface {name} has confidence {confidence:.0f} of 100" for name, confidence in interfaces.items()]
    write_model(model, arguments.output, remarks)
    for remark, confidence in zip(remarks, interfaces.values(), strict=True):
        say(remark + (", so these chains may be misplaced" if confidence < _DOUBTFUL_INTERFACE else ""))
    if max(prediction.copies) > 1:
        say("the model has one copy of each chain, since no interface between copies is predicted")
    if later or prediction.known:
        _report_known(with_known(prediction, later), arguments.output, arguments.details)
    confidence = model.b_factor.mean()
    if confidence < _DOUBTFUL:
        say(f"the model's mean confidence is {confidence:.0f} of 100, so its fold may be wrong")


def _report_known(prediction: Prediction, model: Path, details: Path | None) -> None:
    from rawmsa_plugin.checking.agreement import compare
    from rawmsa_plugin.checking.details import details_table, known_summaries

    assert prediction.known is not None
    (agreement,) = compare(replace(prediction, ss=None, rsa=None), prediction.known, model, None, None)
    for summary in known_summaries(agreement):
        say(summary + ("" if details else "; --details FILE lists them"))
    if details:
        write_whole(details, details_table([agreement], prediction))
