"""rawmsa screen MSA... -o TABLE"""

import argparse
from itertools import combinations, product
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin.batch.inputs import expand, read_list
from rawmsa_plugin.batch.predicting import Workers
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.screening import MOST_PAIRS, screen
from rawmsa_plugin.cli import options
from rawmsa_plugin.predicting.predictor import Choices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", metavar="MSA", nargs="*", help="alignments of complexes or of single chains, or folders"
    )
    parser.add_argument("-o", "--output", metavar="TABLE", type=Path, required=True, help="the ranked table to write")
    pairing = parser.add_mutually_exclusive_group()
    pairing.add_argument("--all-pairs", action="store_true", help="the inputs are single chains: try each with each")
    pairing.add_argument("--against", metavar="MSA", nargs="+", help="try each input with each of these single chains")
    parser.add_argument(
        "--list", metavar="FILE", type=Path, help="more inputs, one a line; a tab parts the two of a pair"
    )
    parser.add_argument("--model", metavar="NAME", type=options.names, default=[], help="a provider or a checkpoint")
    parser.add_argument("--max-rows", metavar="N", type=options.positive, help="the most paired rows to use")
    options.add_compute_options(parser)
    parser.add_argument("--force", action="store_true", help="redo what an earlier run finished")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")


def run(arguments: argparse.Namespace) -> int:
    choices = Choices(
        only="contacts", model=tuple(arguments.model), device=arguments.device, max_rows=arguments.max_rows
    )
    reporter, workers = Reporter(), Workers(arguments.threads, arguments.scheduler)
    screen(_pairs(arguments), arguments.output, choices, workers, reporter, arguments.force)
    return reporter.exit_status


def _pairs(arguments: argparse.Namespace) -> list[tuple[str, ...]]:
    lines = read_list(arguments.list) if arguments.list else []
    listed = [tuple(part.strip(' "') for part in line.split("\t")) for line in lines if "\t" in line]
    sources = list(dict.fromkeys(expand(arguments.inputs + [line for line in lines if "\t" not in line])))
    partners = list(expand(arguments.against or []))
    count = len(sources) * (len(sources) - 1) // 2 if arguments.all_pairs else len(sources) * len(partners)
    if count > MOST_PAIRS:
        raise InputError(f"that makes {count:,} pairs, and the limit is {MOST_PAIRS:,}")
    made: list[tuple[str, ...]]
    if arguments.all_pairs:
        made = list(combinations(sources, 2))
    elif partners:
        made = [
            (first, second)
            for first, second in product(sources, partners)
            if Path(first).resolve() != Path(second).resolve()
        ]
    else:
        made = [(source,) for source in sources]
    return list(dict.fromkeys(listed + made))
