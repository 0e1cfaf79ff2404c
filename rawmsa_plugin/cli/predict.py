"""rawmsa predict MSA... -o DIR"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from rawmsa_plugin.batch.inputs import read_list
from rawmsa_plugin.batch.outcomes import tally
from rawmsa_plugin.batch.predicting import Workers, predict_inputs
from rawmsa_plugin.batch.reporter import Reporter
from rawmsa_plugin.batch.worker import Task
from rawmsa_plugin.cli import options
from rawmsa_plugin.msa.reading import FORMATS, read_sequence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", metavar="MSA", nargs="*", help="an alignment, a folder of them, or - for standard input"
    )
    parser.add_argument("-o", "--output", metavar="DIR", type=Path, required=True, help="the folder to write to")
    options.add_model_options(parser)
    parser.add_argument(
        "--format",
        metavar="A,B",
        type=options.names,
        action="extend",
        help="what to write (default: ss2,solv,rr,npz); `rawmsa providers` lists all",
    )
    options.add_compute_options(parser)
    options.add_restraints_option(parser)
    parser.add_argument(
        "--template",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a structure of part of the query, or of a homologue; may be repeated",
    )
    parser.add_argument(
        "--language-model",
        metavar="NAME",
        help="an ESM-2 model's folder or name, which may be downloaded; or any provider of contacts",
    )
    reading = parser.add_argument_group("reading")
    reading.add_argument("--query", metavar="NAME", help="the query's row (default: the first)")
    reading.add_argument(
        "--query-fasta", metavar="FILE", type=Path, help="the query's sequence, to find or check its row"
    )
    reading.add_argument("--input-format", choices=FORMATS, help="overrule what the content suggests")
    reading.add_argument("--average", action="store_true", help="the inputs have one query: write their mean")
    reading.add_argument("--pair", action="store_true", help="the inputs are the chains of a complex: pair their rows")
    batch = parser.add_argument_group("many inputs")
    batch.add_argument("--list", metavar="FILE", type=Path, help="more inputs, one path a line")
    batch.add_argument("--force", action="store_true", help="redo what an earlier run finished")
    batch.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers")
    batch.add_argument("--json", action="store_true", help="print a summary on standard output")


def run(arguments: argparse.Namespace) -> int:
    task = Task(
        folder=arguments.output,
        formats=tuple(dict.fromkeys(arguments.format or ())),
        choices=replace(
            options.choices(arguments),
            restraints=tuple(path.absolute() for path in arguments.restraints),
            template=tuple(path.absolute() for path in arguments.template),
            language_model=arguments.language_model,
        ),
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
    if arguments.json:
        print(json.dumps(tally(outcomes) | {"results": [asdict(each) for each in outcomes]}, indent=2))
    return reporter.exit_status
