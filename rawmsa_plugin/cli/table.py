"""rawmsa table PREDICTION... -o TABLE"""

import argparse
from pathlib import Path

from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin.batch.inputs import stored_predictions
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.tabulating import tabulate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "predictions", metavar="PREDICTION", type=Path, nargs="+", help=".npz files, or folders of them"
    )
    parser.add_argument(
        "-o", "--output", metavar="TABLE", type=Path, required=True, help="a .tsv, .csv or .parquet file"
    )


def run(arguments: argparse.Namespace) -> int:
    paths, reporter = stored_predictions(arguments.predictions), Reporter()
    with protecting(paths):
        tabulate(paths, arguments.output, reporter)
    return reporter.exit_status
