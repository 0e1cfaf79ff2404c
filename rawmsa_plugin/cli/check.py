"""rawmsa check PREDICTION MODEL..."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

from rawmsa_hooks import Prediction
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.checking.agreement import Agreement, compare
from rawmsa_plugin.cli import inputs, options

_COLUMNS = [each.name for each in fields(Agreement) if each.name not in ("distances", "interface_score", "parts")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_arguments(parser)
    parser.add_argument("models", metavar="MODEL", type=Path, nargs="+", help="structure files, or trajectories")
    parser.add_argument(
        "--topology", metavar="FILE", type=Path, help="for trajectories: a structure with the same atoms"
    )
    parser.add_argument(
        "--chain", metavar="ID", help="the query's chain, or A,B for a complex (default: the best match)"
    )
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
        rows = [_row(each) for each in ranked]
        print(
            json.dumps(rows, indent=2)
            if arguments.json
            else table_text(list(rows[0]), map(dict.values, rows)).rstrip("\n")
        )
        if arguments.details:
            write_whole(arguments.details, _details(agreements, prediction))
    return reporter.exit_status


def _row(agreement: Agreement) -> dict[str, object]:
    row = {name: getattr(agreement, name) for name in _COLUMNS}
    if agreement.parts:
        row["interface_score"] = agreement.interface_score
    return row | {f"score_{name}": score for name, score in agreement.parts.items()}


def _rank(agreement: Agreement) -> tuple[float, ...]:
    """Poses of a complex differ in their interfaces, which hold few of the restraints, so those come first."""
    scores = agreement.interface_score, agreement.score
    return *(-(score or 0) for score in scores), agreement.mean_violation or 0, -(agreement.ss_agreement or 0)


def _details(agreements: Sequence[Agreement], prediction: Prediction) -> str:
    numbering = prediction.numbering()
    chains, positions = numbering["chain"].tolist(), numbering["position"].tolist()
    is_complex, rows = len(prediction.chain_lengths) > 1, []
    for agreement in agreements:
        for measured in agreement.distances:
            each, status = measured.restraint, "satisfied" if measured.is_satisfied else "violated"
            (i, atom_i), (j, atom_j) = each.first, each.second
            row = [agreement.model, agreement.frame, positions[i], atom_i, positions[j], atom_j]
            row += [each.lower, each.upper, each.weight, measured.distance, status]
            rows.append([*row, chains[i], chains[j]] if is_complex else row)
    header = [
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
    return table_text([*header, "chain_i", "chain_j"] if is_complex else header, rows)
