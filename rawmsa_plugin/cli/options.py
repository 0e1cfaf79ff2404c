"""Options that several subcommands share."""

import argparse
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from rawmsa_hooks import Selection
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin.batch.outcomes import Outcome, tally
from rawmsa_plugin.folding.options import FoldOptions
from rawmsa_plugin.predicting.predictor import Choices


def whole(text: str) -> int:
    """Parse a whole number of 0 or more."""
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def positive(text: str) -> int:
    """Parse a whole number of 1 or more."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def names(text: str) -> list[str]:
    """Parse a comma-separated list, without repeats."""
    found = [name.strip() for name in text.split(",") if name.strip()]
    if not found:
        raise argparse.ArgumentTypeError("the list is empty")
    return list(dict.fromkeys(found))


def add_compute_options(parser: argparse.ArgumentParser) -> None:
    """Add --device and --threads."""
    parser.add_argument("--device", metavar="D", help="cpu, cuda or cuda:N (default: CUDA if present, else the CPU)")
    parser.add_argument("--threads", metavar="N", type=positive, help="CPU cores to use (default: all)")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    """Add --only, --model and --max-rows."""
    parser.add_argument("--only", metavar="A,B", type=names, default=[], help=f"features among {', '.join(FEATURES)}")
    parser.add_argument(
        "--model",
        metavar="NAME",
        type=names,
        action="extend",
        default=[],
        help="a provider or a checkpoint; A,B averages two, and contacts=A picks one for a feature "
        "(default: joint; or joint-quick, which is less accurate, if --only leaves contacts out)",
    )
    parser.add_argument("--max-rows", metavar="N", type=positive, help="the most rows to use")


def add_restraints_option(parser: argparse.ArgumentParser) -> None:
    """Add --restraints."""
    parser.add_argument(
        "--restraints",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="known distances: a table, CASP RR, AlphaLink, xiFDR, NEF or XPLOR; may be repeated",
    )


def add_steering_options(parser: argparse.ArgumentParser) -> None:
    """Add --restraints, --template and --language-model."""
    add_restraints_option(parser)
    parser.add_argument(
        "--template",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a structure of part of the query, or of a homologue; may be repeated",
    )
    parser.add_argument(
        "--language-model",
        metavar="NAME",
        help="an ESM-2 model's folder or name, which may be downloaded; or any provider of contacts",
    )


def add_format_option(parser: argparse.ArgumentParser, default: str) -> None:
    """Add --format, for the files of a prediction."""
    summary = f"what to write (default: {default}); `rawmsa providers` lists all"
    parser.add_argument("--format", metavar="A,B", type=names, action="extend", help=summary)


def add_folding_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `folding` reads."""
    group = parser.add_argument_group("the model")
    group.add_argument("--models", metavar="N", type=positive, default=1, help="write so many, ranked, as one ensemble")
    group.add_argument("--backbone", action="store_true", help="only N, CA, C, O and CB")
    group.add_argument("--relax", action="store_true", help="lower its energy in the AMBER force field (extra: openmm)")
    group.add_argument("--cif", action="store_true", help="in a folder, write mmCIF and not PDB")


def folding(arguments: argparse.Namespace) -> FoldOptions:
    """The models that the options describe."""
    suffix = ".cif" if arguments.cif else ".pdb"
    return FoldOptions(models=arguments.models, backbone=arguments.backbone, relax=arguments.relax, suffix=suffix)


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    """Add --list, --force, --scheduler and --json."""
    batch = parser.add_argument_group("many inputs")
    batch.add_argument("--list", metavar="FILE", type=Path, help="more inputs, one path a line")
    batch.add_argument("--force", action="store_true", help="redo what an earlier run finished")
    batch.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    batch.add_argument("--json", action="store_true", help="print a summary on standard output")


def print_summary(arguments: argparse.Namespace, outcomes: Sequence[Outcome]) -> None:
    """Do what --json asks."""
    if arguments.json:
        print(json.dumps(tally(outcomes) | {"results": [asdict(each) for each in outcomes]}, indent=2))


def steered_choices(arguments: argparse.Namespace) -> Choices:
    """`choices`, with what `add_steering_options` describes."""
    return replace(
        choices(arguments),
        restraints=tuple(path.absolute() for path in arguments.restraints),
        template=tuple(path.absolute() for path in arguments.template),
        language_model=arguments.language_model,
    )


def choices(arguments: argparse.Namespace) -> Choices:
    """What `add_model_options` and `add_compute_options` describe."""
    return Choices(
        only=tuple(arguments.only), model=tuple(arguments.model), device=arguments.device, max_rows=arguments.max_rows
    )


def add_selection_options(parser: argparse.ArgumentParser, min_separation: int = Selection.min_separation) -> None:
    """Add the options that `selection` reads."""
    group = parser.add_argument_group("which contacts (default: the confident ones)")
    group.add_argument("--min-probability", metavar="P", type=float, help="those at least this likely")
    group.add_argument("--top", metavar="L/K", type=share_of_length, help="the likeliest L/5, L, 2L, ...")
    group.add_argument(
        "--min-separation", metavar="N", type=positive, default=min_separation, help="of j - i (default: %(default)s)"
    )


def selection(arguments: argparse.Namespace) -> Selection:
    """The selection that the options describe."""
    return Selection(
        min_probability=arguments.min_probability, top=arguments.top, min_separation=arguments.min_separation
    )


def share_of_length(text: str) -> float:
    """Parse L/5, L or 1.5L. A bare number could mean a count or a share, so it is refused."""
    match = re.fullmatch(r"(?i)(\d*\.?\d+)?\*?L(?:/([1-9]\d*))?", text.replace(" ", ""))
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share of the length, such as L/5, L or 2L")
    return float(match[1] or 1) / int(match[2] or 1)
