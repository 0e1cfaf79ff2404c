"""rawmsa paint PREDICTION STRUCTURE --value NAME -o FILE"""

import argparse
from pathlib import Path

from rawmsa_plugin.export.painting import paint
from rawmsa_plugin.storage.npz import load_without_distributions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prediction", metavar="PREDICTION", type=Path, help="our .npz")
    parser.add_argument("structure", metavar="STRUCTURE", type=Path, help="a PDB or mmCIF file")
    parser.add_argument(
        "--value", metavar="NAME", required=True, help="a numeric column of `rawmsa table`, such as disorder or rsa"
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help="a file of the structure's format, or a .defattr file for ChimeraX",
    )
    parser.add_argument("--chain", metavar="ID", help="paint only this chain (default: every copy of the query)")


def run(arguments: argparse.Namespace) -> None:
    prediction = load_without_distributions(arguments.prediction)
    paint(prediction, arguments.structure, arguments.output, arguments.value, chain=arguments.chain)
