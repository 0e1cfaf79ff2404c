"""rawmsa restraints PREDICTION --format NAME -o FILE"""

import argparse
from pathlib import Path

from rawmsa_hooks import Prediction, Target
from rawmsa_plugin.cli import inputs, options
from rawmsa_plugin.export.writer import write
from rawmsa_plugin.msa.pairing import pair
from rawmsa_plugin.msa.reading import read_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_argument(parser)
    parser.add_argument("--format", metavar="NAME", required=True, help="`rawmsa providers` lists them")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True)
    parser.add_argument(
        "--structure", metavar="FILE", type=Path, help="a PDB, mmCIF or GRO file whose numbering to follow"
    )
    parser.add_argument(
        "--chain", metavar="ID", help="the chain of that structure, or A,B for a complex (default: the best match)"
    )
    parser.add_argument(
        "--alignment",
        metavar="MSA",
        type=Path,
        action="append",
        default=[],
        help="the alignment, for the formats that hold it; repeat it to pair one for each chain",
    )
    options.add_restraints_option(parser)
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> None:
    prediction = inputs.prediction(arguments.prediction, arguments)
    write(
        prediction,
        arguments.output,
        arguments.format,
        restraints=arguments.restraints,
        selection=options.selection(arguments),
        structure=arguments.structure,
        chain=arguments.chain,
        alignment=_alignments(arguments.alignment, prediction),
        provider=arguments.provider,
    )


def _alignments(paths: list[Path], prediction: Prediction) -> Target | None:
    if len(paths) > 1:
        return pair(paths)
    return read_target(paths[0], sequence=prediction.sequence) if paths else None
