"""Parse the command line, run one subcommand, and turn errors into one line and an exit status."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from rawmsa_hooks import RawMsaError
from rawmsa_plugin._util.guard import protecting, refuse_overwriting
from rawmsa_plugin._util.messages import describe

# Each is a module of this package with add_arguments(parser) and run(arguments), which returns None or an exit status.
COMMANDS = {
    "run": "go from sequences or alignments to models and reports",
    "predict": "predict SS, RSA, disorder, topology and contacts from alignments",
    "screen": "rank pairs of proteins by how surely they touch",
    "restraints": "write a prediction's restraints in a folding tool's format",
    "fold": "fold predictions into all-atom models",
    "check": "compare models or a trajectory with a prediction",
    "report": "draw predictions as an HTML page or a figure",
    "table": "join predictions into one table with a row for each residue",
    "paint": "put a per-residue value on a structure",
    "search": "build alignments from sequences, in a local database or on a server",
    "psipred": "stand in for PSIPRED's runpsipred script",
    "dataset": "build a training dataset from alignments and their labels",
    "train": "train or fine-tune a network",
    "evaluate": "score a provider on a dataset",
    "providers": "list the installed providers and export formats",
}
_OUTPUT_OPTIONS = ("output", "details")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="rawmsa", description="Structure features from a raw protein alignment.")
    parser.add_argument("--version", action="version", version=f"rawmsa {version('rawmsa-plugin')}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in argv[:1]:  # import only the command that runs
            module = import_module(f"rawmsa_plugin.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    if "check" in argv[:1]:  # its list of models may be empty, and argparse would end that list at the first option
        arguments = subparsers.choices["check"].parse_intermixed_args(argv[1:])
    else:
        arguments = parser.parse_args(argv)
    logging.basicConfig(format="rawmsa: %(message)s", force=True)
    try:
        with protecting(_input_paths(arguments)):
            refuse_overwriting(*(getattr(arguments, name, None) for name in _OUTPUT_OPTIONS))
            return arguments.run(arguments) or 0
    except (RawMsaError, OSError) as error:
        print(f"rawmsa: error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("rawmsa: interrupted", file=sys.stderr)
        return 130


def _input_paths(arguments: argparse.Namespace) -> list[Path]:
    """Every path on the command line is an input, unless its option is one of `_OUTPUT_OPTIONS`."""
    values = [value for name, value in vars(arguments).items() if name not in _OUTPUT_OPTIONS]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, Path)]


def psipred() -> int:
    """`rawmsa psipred` as one word, for pipelines that take a program's path."""
    return main(["psipred", *sys.argv[1:]])
