"""rawmsa check PREDICTION MODEL..."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path

from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.checking.agreement import Agreement, compare
from rawmsa_plugin.cli import inputs, options

_COLUMNS = [each.name for each in fields(Agreement) if each.name != "distances"]
_DETAILS = [
    "model",
    "frame",
    "residue_i",
    "atom_i",
    "residue_j",
    "atom_j",
    "lower",
    "upper",
    "weight",
    "distance",
    "status",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("models", metavar="MODEL", type=Path, nargs="+", help="structure files, or trajectories")
    parser.add_argument(
        "--topology", metavar="FILE", type=Path, help="for trajectories: a structure with the same atoms"
    )
    parser.add_argument("--chain", metavar="ID", help="the query's chain (default: the best match)")
    parser.add_argument("--details", metavar="FILE", type=Path, help="write a table of every restraint in every model")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    prediction = inputs.prediction(arguments)
    restraints = default_host().restraints(prediction, options.selection(arguments), arguments.provider)

    def check_file(path: Path) -> list[Agreement]:
        found = compare(prediction, restraints, path, arguments.topology, arguments.chain)
        return list(found) if arguments.details else [replace(each, distances=[]) for each in found]

    reporter = Reporter()
    agreements = [each for found in reporter.each(arguments.models, check_file, "file") for each in found]
    if agreements:
        ranked = sorted(agreements, key=_rank)
        rows = [{name: getattr(each, name) for name in _COLUMNS} for each in ranked]
        print(
            json.dumps(rows, indent=2) if arguments.json else table_text(_COLUMNS, map(dict.values, rows)).rstrip("\n")
        )
        if arguments.details:
            write_whole(arguments.details, table_text(_DETAILS, _details(agreements)))
    return reporter.exit_status


def _rank(agreement: Agreement) -> tuple[float, float, float]:
    return -(agreement.score or 0), agreement.mean_violation or 0, -(agreement.ss_agreement or 0)


def _details(agreements: Sequence[Agreement]) -> Iterator[tuple[object, ...]]:
    for agreement in agreements:
        for measured in agreement.distances:
            each, verdict = measured.restraint, "satisfied" if measured.is_satisfied else "violated"
            atoms = each.first.residue + 1, each.first.name, each.second.residue + 1, each.second.name
            yield (
                agreement.model,
                agreement.frame,
                *atoms,
                each.lower,
                each.upper,
                each.weight,
                measured.distance,
                verdict,
            )
