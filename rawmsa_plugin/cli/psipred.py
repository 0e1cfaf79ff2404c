"""rawmsa psipred QUERY, or rawmsa-psipred QUERY: writes QUERY.ss2 and QUERY.horiz in the working folder."""

import argparse
from pathlib import Path

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.streams import stem
from rawmsa_plugin.cli import options, searching
from rawmsa_plugin.export.writer import write
from rawmsa_plugin.msa.queries import Query
from rawmsa_plugin.msa.reading import read_alignment
from rawmsa_plugin.msa.searching.search import find_target
from rawmsa_plugin.predicting.predict import predict


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", type=Path, help="an alignment, or a FASTA file of one sequence")
    parser.add_argument(
        "--alignment", metavar="MSA", type=Path, help="the sequence's alignment (default: QUERY.a3m beside it)"
    )
    searching.add_search_options(parser)
    parser.add_argument(
        "--single-sequence", action="store_true", help="predict from one sequence, much less accurately"
    )
    parser.add_argument("--model", metavar="NAME", help="default: joint-quick; joint is slower and more accurate")
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    alignment = _alignment(arguments)
    limit_threads(arguments.threads)
    prediction = predict(alignment, only="ss", model=arguments.model, device=arguments.device)
    for format in ("ss2", "horiz"):
        write(prediction, f"{stem(arguments.query)}.{format}", format)


def _alignment(arguments: argparse.Namespace) -> Alignment:
    given, beside = read_alignment(arguments.query), arguments.query.with_name(f"{stem(arguments.query)}.a3m")
    if arguments.alignment:
        return read_alignment(arguments.alignment, sequence=given.sequence)
    if given.depth > 1 or arguments.single_sequence:
        return given
    if beside.exists() and beside != arguments.query:
        return read_alignment(beside, sequence=given.sequence)
    engine = searching.engine(arguments)
    if engine:
        return find_target(Query(given.name, str(arguments.query), (given.sequence,), (1,)), engine).chains[0]
    raise InputError(
        f"{arguments.query} is one sequence, which predicts much worse than an alignment; give --alignment, "
        f"ask for --single-sequence, or say where to search: {searching.CHOICES}"
    )
