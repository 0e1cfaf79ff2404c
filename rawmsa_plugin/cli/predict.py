"""rawmsa predict MSA... -o DIR"""

import argparse
from pathlib import Path

from rawmsa_plugin.batch.inputs import read_list
from rawmsa_plugin.batch.predicting import Workers, predict_inputs
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.cli import options
from rawmsa_plugin.msa.reading import FORMATS, read_sequence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", metavar="MSA", nargs="*", help="an alignment, a folder of them, or - for standard input"
    )
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to")
    options.add_model_options(parser)
    options.add_format_option(parser, "ss2,solv,rr,npz")
    options.add_compute_options(parser)
    options.add_steering_options(parser)
    reading = parser.add_argument_group("reading")
    reading.add_argument("--query", metavar="NAME", help="the query's row (default: the first)")
    reading.add_argument(
        "--query-fasta", metavar="FILE", type=Path, help="the query's sequence, to find or check its row"
    )
    reading.add_argument("--input-format", choices=FORMATS, help="overrule what the content suggests")
    reading.add_argument("--average", action="store_true", help="the inputs have one query: write their mean")
    reading.add_argument("--pair", action="store_true", help="the inputs are the chains of a complex: pair their rows")
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> int:
    task = Task(
        folder=arguments.output,
        formats=tuple(dict.fromkeys(arguments.format or ())),
        choices=options.steered_choices(arguments),
        query=arguments.query,
        sequence=read_sequence(arguments.query_fasta).sequence if arguments.query_fasta else None,
        input_format=arguments.input_format,
        pairs=arguments.pair,
        force=arguments.force,
    )
    inputs = arguments.inputs + (read_list(arguments.list) if arguments.list else [])
    workers, reporter = Workers(arguments.threads, arguments.scheduler), Reporter()
    outcomes = predict_inputs(
        inputs, task, workers, reporter, average=arguments.average, from_list=bool(arguments.list)
    )
    options.print_summary(arguments, outcomes)
    return reporter.exit_status
