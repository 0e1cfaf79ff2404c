"""rawmsa restraints PREDICTION --format NAME -o FILE"""

import argparse
from pathlib import Path

from rawmsa_plugin.cli import inputs, options
from rawmsa_plugin.export.writer import write
from rawmsa_plugin.msa.reading import read_alignment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("--format", metavar="NAME", required=True, help="`rawmsa providers` lists them")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True)
    parser.add_argument(
        "--structure", metavar="FILE", type=Path, help="a PDB, mmCIF or GRO file whose numbering to follow"
    )
    parser.add_argument("--chain", metavar="ID", help="the chain of that structure (default: the best match)")
    parser.add_argument("--alignment", metavar="MSA", type=Path, help="the alignment, for the formats that hold it")
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> None:
    prediction = inputs.prediction(arguments)
    write(
        prediction,
        arguments.output,
        arguments.format,
        selection=options.selection(arguments),
        structure=arguments.structure,
        chain=arguments.chain,
        alignment=arguments.alignment and read_alignment(arguments.alignment, sequence=prediction.sequence),
        provider=arguments.provider,
    )
