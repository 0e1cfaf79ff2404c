"""rawmsa check PREDICTION MODEL..., or rawmsa check --restraints FILE MODEL..."""

import argparse
import json
from dataclasses import fields, replace
from pathlib import Path

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.checking.agreement import Agreement, bare_target, compare
from rawmsa_plugin.checking.details import details_table
from rawmsa_plugin.cli import inputs, options
from rawmsa_plugin.measurements.gathering import with_known
from rawmsa_plugin.msa.reading import read_target
from rawmsa_plugin.structures.files import is_model

_SOMETIMES = ("distances", "interface_score", "known_score", "parts")
_COLUMNS = [each.name for each in fields(Agreement) if each.name not in _SOMETIMES]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_prediction_argument(parser)
    parser.add_argument(
        "models",
        metavar="MODEL",
        type=Path,
        nargs="*",
        help="structure files, or trajectories; with --restraints, they need no prediction",
    )
    parser.add_argument(
        "--topology", metavar="FILE", type=Path, help="for trajectories: a structure with the same atoms"
    )
    parser.add_argument(
        "--chain", metavar="ID", help="the query's chain, or A,B for a complex (default: the best match)"
    )
    parser.add_argument("--details", metavar="FILE", type=Path, help="write a table of every restraint in every model")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    options.add_restraints_option(parser)
    options.add_selection_options(parser)


def run(arguments: argparse.Namespace) -> int:
    prediction, models = _prediction_and_models(arguments)
    prediction = with_known(prediction, arguments.restraints)
    restraints = default_host().restraints(prediction, options.selection(arguments), arguments.provider)

    def check_file(path: Path) -> list[Agreement]:
        found = compare(prediction, restraints, path, arguments.topology, arguments.chain)
        return list(found) if arguments.details else [replace(each, distances=[]) for each in found]

    reporter = Reporter()
    agreements = [each for found in reporter.each(models, check_file, "file") for each in found]
    if agreements:
        ranked = sorted(agreements, key=_rank)
        rows = [_row(each) for each in ranked]
        print(
            json.dumps(rows, indent=2)
            if arguments.json
            else table_text(list(rows[0]), map(dict.values, rows)).rstrip("\n")
        )
        if arguments.details:
            write_whole(arguments.details, details_table(agreements, prediction))
    return reporter.exit_status


def _prediction_and_models(arguments: argparse.Namespace) -> tuple[Prediction, list[Path]]:
    first = arguments.prediction
    if not (arguments.restraints and is_model(first)):
        if not arguments.models:
            raise InputError("give a prediction and then models; or models and --restraints")
        return inputs.prediction(first, arguments), arguments.models
    models = [first, *arguments.models]
    if arguments.query_fasta:
        target = read_target(arguments.query_fasta)
        return Prediction(sequence=target.sequence, chain_lengths=target.chain_lengths), models
    return bare_target(arguments.topology or first, arguments.chain), models


def _row(agreement: Agreement) -> dict[str, object]:
    row = {name: getattr(agreement, name) for name in _COLUMNS}
    if agreement.known_score is not None:
        row["known_score"] = agreement.known_score
    if agreement.parts:
        row["interface_score"] = agreement.interface_score
    return row | {f"score_{name}": score for name, score in agreement.parts.items()}


def _rank(agreement: Agreement) -> tuple[float, ...]:
    """Poses of a complex differ in their interfaces, which hold few of the restraints, so those come first."""
    scores = agreement.interface_score, agreement.score
    return *(-(score or 0) for score in scores), agreement.mean_violation or 0, -(agreement.ss_agreement or 0)
