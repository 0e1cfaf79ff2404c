"""Options that several subcommands share."""

import argparse
import re
from pathlib import Path

from rawmsa_hooks import Selection
from rawmsa_hooks.features import FEATURES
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
