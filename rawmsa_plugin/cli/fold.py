"""rawmsa fold PREDICTION -o MODEL.pdb"""

import argparse
import logging
from pathlib import Path

from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.cli import inputs, options

_DOUBTFUL = 50
logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("-o", "--output", metavar="MODEL", type=Path, required=True, help="a .pdb or .cif file")
    options.add_selection_options(parser, min_separation=1)
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.folding.model import check_model_path, fold, write_model

    check_model_path(arguments.output)
    limit_threads(arguments.threads)
    model = fold(
        inputs.prediction(arguments),
        selection=options.selection(arguments),
        device=arguments.device,
        provider=arguments.provider,
    )
    write_model(model, arguments.output)
    confidence = model.b_factor.mean()
    if confidence < _DOUBTFUL:
        logger.warning("the model's mean confidence is %.0f of 100, so its fold may be wrong", confidence)
