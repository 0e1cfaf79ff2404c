"""rawmsa run SEQUENCES.fasta -o DIR --msa-server"""

import argparse
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin.batch.inputs import read_list
from rawmsa_plugin.batch.predicting import Workers
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.running import run_inputs
from rawmsa_plugin.batch.task import Task
from rawmsa_plugin.cli import options, searching
from rawmsa_plugin.msa.searching.engines import Engine, NoSearch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="*",
        help="a sequence, a FASTA file of any number, an alignment, or a folder; join a complex's chains with ':'",
    )
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to")
    searching.add_search_options(parser)
    parser.add_argument(
        "--single-sequence", action="store_true", help="search nothing, and predict much less accurately"
    )
    options.add_model_options(parser)
    options.add_format_option(parser, "npz, which is always written")
    options.add_steering_options(parser)
    options.add_folding_options(parser)
    options.add_compute_options(parser)
    options.add_batch_options(parser)


def run(arguments: argparse.Namespace) -> int:
    task = Task(
        folder=arguments.output,
        formats=tuple(dict.fromkeys(["npz", *(arguments.format or ())])),
        choices=options.steered_choices(arguments),
        folding=options.folding(arguments),
        pages=True,
        force=arguments.force,
    )
    inputs = arguments.inputs + (read_list(arguments.list) if arguments.list else [])
    workers, reporter = Workers(arguments.threads, arguments.scheduler), Reporter()
    options.print_summary(arguments, run_inputs(inputs, lambda: _engine(arguments), task, workers, reporter))
    return reporter.exit_status


def _engine(arguments: argparse.Namespace) -> Engine:
    named = None if arguments.single_sequence else searching.engine(arguments)
    if named or arguments.single_sequence or arguments.language_model:
        return named or NoSearch()
    raise InputError(
        f"a sequence needs an alignment, so say where it comes from: {searching.CHOICES}; --language-model "
        "facebook/esm2_t33_650M_UR50D does without one, less accurately; and --single-sequence is the least accurate"
    )
