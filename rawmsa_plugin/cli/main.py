"""Parse the command line, run one subcommand, and turn errors into one line and an exit status."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from rawmsa_hooks import RawMsaError
from rawmsa_plugin._util.messages import describe

# Each is a module of this package with add_arguments(parser) and run(arguments), which returns None or an exit status.
COMMANDS = {
    "predict": "predict SS, RSA and contacts from alignments",
    "restraints": "write a prediction's restraints in a folding tool's format",
    "fold": "fold a prediction into a backbone model",
    "check": "compare models or a trajectory with a prediction",
    "report": "draw predictions as an HTML page or a figure",
    "search": "build an alignment from a sequence and a local database",
    "psipred": "stand in for PSIPRED's runpsipred script",
    "dataset": "build a training dataset from alignments and structures",
    "train": "train or fine-tune a network",
    "evaluate": "score a provider on a dataset",
    "providers": "list the installed providers and export formats",
}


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
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="rawmsa: %(message)s", force=True)
    try:
        return arguments.run(arguments) or 0
    except (RawMsaError, OSError) as error:
        print(f"rawmsa: error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("rawmsa: interrupted", file=sys.stderr)
        return 130


def psipred() -> int:
    """`rawmsa psipred` as one word, for pipelines that take a program's path."""
    return main(["psipred", *sys.argv[1:]])
