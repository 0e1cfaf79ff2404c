"""rawmsa check PREDICTION MODEL..."""

import argparse
import json
import sys
from dataclasses import fields
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import refuse_overwriting
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.cli import inputs, options

_DETAILS = (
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
)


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
    from rawmsa_plugin.checking.agreement import TOLERANCE, Agreement, check

    refuse_overwriting(filter(None, [arguments.details]), [arguments.prediction, arguments.topology, *arguments.models])
    prediction = inputs.prediction(arguments)
    restraints = default_host().restraints(prediction, options.selection(arguments), arguments.provider)
    columns = [each.name for each in fields(Agreement) if each.name != "distances"]
    rows, details, status = [], [], 0
    for path in arguments.models:
        try:
            for found in check(prediction, restraints, path, arguments.topology, arguments.chain):
                rows.append({name: getattr(found, name) for name in columns})
                for each, distance, violation in found.distances if arguments.details else ():
                    atoms = each.first.residue + 1, each.first.name, each.second.residue + 1, each.second.name
                    verdict = "satisfied" if violation <= TOLERANCE else "violated"
                    details.append(
                        (found.model, found.frame, *atoms, each.lower, each.upper, each.weight, distance, verdict)
                    )
        except (InputError, OSError) as error:  # one bad decoy does not stop the rest
            print(f"rawmsa: error: {describe(error)}", file=sys.stderr)
            status = 1
    rows.sort(key=lambda row: (-(row["score"] or 0), row["mean_violation"] or 0, -(row["ss_agreement"] or 0)))
    if rows:
        print(
            json.dumps(rows, indent=2) if arguments.json else table_text(columns, map(dict.values, rows)).rstrip("\n")
        )
    if arguments.details and rows:
        write_whole(arguments.details, table_text(_DETAILS, details))
    return status
