"""rawmsa search QUERY.fasta --database DB.fasta -o OUT.a3m"""

import argparse
import os
from pathlib import Path

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin.cli import options
from rawmsa_plugin.export.writer import write
from rawmsa_plugin.msa.searching import DATABASE_VARIABLE, search


def add_database_option(parser: argparse.ArgumentParser) -> None:
    """Add --database, which defaults to the environment's."""
    default = os.environ.get(DATABASE_VARIABLE) or None
    parser.add_argument(
        "--database",
        metavar="FASTA",
        type=Path,
        default=default,
        help=f"protein sequences (default: ${DATABASE_VARIABLE})",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", type=Path, help="a FASTA file of one sequence")
    add_database_option(parser)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="the A3M file to write")
    parser.add_argument("--rounds", metavar="N", type=options.positive, default=3, help="default: %(default)s")
    parser.add_argument("--evalue", metavar="E", type=float, default=1e-3, help="default: %(default)s")
    parser.add_argument("--threads", metavar="N", type=options.positive, help="CPU cores to use (default: all)")


def run(arguments: argparse.Namespace) -> None:
    if arguments.database is None:
        raise InputError(f"name a database with --database or ${DATABASE_VARIABLE}")
    found = search(
        arguments.query, arguments.database, rounds=arguments.rounds, evalue=arguments.evalue, threads=arguments.threads
    )
    write(Prediction(name=found.name, sequence=found.sequence), arguments.output, "msa", alignment=found)
