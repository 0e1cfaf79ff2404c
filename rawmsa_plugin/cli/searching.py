"""The options that say where alignments come from, for `run`, `search` and `psipred`."""

import argparse
import os
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin.cli import options
from rawmsa_plugin.msa.searching.engines import Engine
from rawmsa_plugin.msa.searching.search import DATABASE_VARIABLE, ENGINES, EVALUE, ROUNDS, SERVER_MINUTES, local_engine
from rawmsa_plugin.msa.searching.server import PUBLIC_SERVER, Server
from rawmsa_plugin.msa.searching.tickets import check_address

CHOICES = (
    f"--msa-server sends the sequences to ColabFold's public server, {PUBLIC_SERVER}, and is the most accurate; "
    f"--database DB, or ${DATABASE_VARIABLE}, searches a FASTA file or an MMseqs2 database on this machine"
)


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `engine` reads."""
    group = parser.add_argument_group("where alignments come from")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--msa-server",
        metavar="URL",
        nargs="?",
        const=PUBLIC_SERVER,
        type=_address,
        help=f"send the sequences to a ColabFold MMseqs2 server (default: {PUBLIC_SERVER})",
    )
    source.add_argument(
        "--database",
        metavar="DB",
        type=Path,
        default=os.environ.get(DATABASE_VARIABLE) or None,
        help=f"a FASTA file of proteins, or an MMseqs2 database (default: ${DATABASE_VARIABLE})",
    )
    group.add_argument("--engine", choices=ENGINES, help="for a database (default: mmseqs if it is installed)")
    group.add_argument(
        "--rounds", metavar="N", type=options.positive, default=ROUNDS, help="of a local search (default: %(default)s)"
    )
    group.add_argument(
        "--evalue", metavar="E", type=float, default=EVALUE, help="of a local search (default: %(default)s)"
    )
    group.add_argument(
        "--server-wait",
        metavar="MINUTES",
        type=options.positive,
        default=SERVER_MINUTES,
        help="give up on a server's job after so long (default: %(default)s)",
    )


def engine(arguments: argparse.Namespace) -> Engine | None:
    """The engine that the options name, if any."""
    if arguments.msa_server:
        return Server(arguments.msa_server, arguments.server_wait)
    if arguments.database:
        return local_engine(arguments.database, arguments.engine, arguments.rounds, arguments.evalue, arguments.threads)
    return None


def _address(text: str) -> str:
    try:
        return check_address(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(f"{error}; for the public server, put --msa-server after the inputs") from None
