"""rawmsa search QUERY.fasta --database DB -o OUT.a3m, or for many sequences -o DIR"""

import argparse
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import is_stream, write_whole
from rawmsa_plugin._util.guard import protecting, refuse_overwriting
from rawmsa_plugin.batch.aligning import stand_in_path
from rawmsa_plugin.batch.ledger import claim_names
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.running import search_all
from rawmsa_plugin.cli import options, searching
from rawmsa_plugin.msa.a3m import target_text
from rawmsa_plugin.msa.queries import read_queries
from rawmsa_plugin.msa.searching.search import find_target


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="SEQUENCES", help="a FASTA file or a sequence; join a complex's chains with ':'"
    )
    parser.add_argument(
        "-o", "--output", metavar="PATH", type=Path, required=True, help="the A3M file to write; or for many, a folder"
    )
    searching.add_search_options(parser)
    parser.add_argument("--threads", metavar="N", type=options.positive, help="CPU cores to use (default: all)")
    parser.add_argument("--force", action="store_true", help="redo what an earlier run finished")


def run(arguments: argparse.Namespace) -> int:
    engine, output, reporter = searching.engine(arguments), arguments.output, Reporter()
    if engine is None:
        raise InputError(f"say where to search: {searching.CHOICES}")
    queries = read_queries(arguments.query)
    if not queries:
        raise InputError(f"{arguments.query} holds no sequences to search for, or is an alignment already")
    with protecting([arguments.query]):
        refuse_overwriting(output)
        is_file = is_stream(output) or not (output.is_dir() or (len(queries) > 1 and output.suffix.lower() != ".a3m"))
        if not is_file:
            paths = {stand_in_path(each): each for each in queries}
            named = [(job.name, paths[job.sources[0]]) for job in claim_names(output, "names", paths, [".a3m"])]
            search_all(named, engine, output, arguments.force, reporter)
        elif len(queries) > 1:
            raise InputError(f"{output} can hold one alignment, and there are {len(queries)} sequences; give a folder")
        elif queries[0].problem:
            raise InputError(f"{queries[0].origin}: {queries[0].problem}")
        else:
            write_whole(output, target_text(find_target(queries[0], engine)))
    return reporter.exit_status
