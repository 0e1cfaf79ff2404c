"""rawmsa fold PREDICTION -o MODEL.pdb"""

import argparse
from pathlib import Path

from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.batch.reporter import say
from rawmsa_plugin.cli import inputs, options

_DOUBTFUL, _DOUBTFUL_INTERFACE = 50, 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", type=Path, required=True, help="a .pdb or .cif file")
    options.add_selection_options(parser, min_separation=1)
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.folding.model import check_model_path, fold, interfaces_of, write_model

    check_model_path(arguments.output)
    limit_threads(arguments.threads)
    prediction = inputs.prediction(arguments)
    model = fold(
        prediction, selection=options.selection(arguments), device=arguments.device, provider=arguments.provider
    )
    interfaces = interfaces_of(model, prediction)
    remarks = [f"interface {name} has confidence {confidence:.0f} of 100" for name, confidence in interfaces.items()]
    write_model(model, arguments.output, remarks)
    for remark, confidence in zip(remarks, interfaces.values(), strict=True):
        say(remark + (", so these chains may be misplaced" if confidence < _DOUBTFUL_INTERFACE else ""))
    if max(prediction.copies) > 1:
        say("the model has one copy of each chain, since no interface between copies is predicted")
    confidence = model.b_factor.mean()
    if confidence < _DOUBTFUL:
        say(f"the model's mean confidence is {confidence:.0f} of 100, so its fold may be wrong")
