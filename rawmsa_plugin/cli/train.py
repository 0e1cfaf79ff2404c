"""rawmsa train RECIPE DATASET... -o DIR"""

import argparse
import logging
from pathlib import Path

from msgspec.structs import replace

from rawmsa_hooks import InputError
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin._util.guard import protecting
from rawmsa_plugin.cli import options
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.datasets.side_chains import has_side_chains, read_side_chains
from rawmsa_plugin.networks.locations import checkpoint_files, weights_file
from rawmsa_plugin.training.recipe import read_recipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="RECIPE", help="a TOML file, or the name of a shipped recipe")
    parser.add_argument("datasets", metavar="DATASET", type=Path, nargs="+", help="Parquet files")
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, required=True, help="the run's folder; a run there is resumed"
    )
    parser.add_argument(
        "--start-from", metavar="WEIGHTS", help="fine-tune a checkpoint, or shipped weights such as joint"
    )
    parser.add_argument(
        "--train", metavar="A,B", type=options.names, default=["train"], help="the splits to train on (default: train)"
    )
    parser.add_argument(
        "--valid", metavar="A,B", type=options.names, default=["valid"], help="the splits to choose on (default: valid)"
    )
    parser.add_argument("--steps", metavar="N", type=options.positive, help="instead of the recipe's bound")
    parser.add_argument("--seconds", metavar="N", type=options.positive, help="instead of the recipe's bound")
    parser.add_argument("--seed", type=options.whole, help="instead of the recipe's")
    options.add_compute_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.training.processes import process_group
    from rawmsa_plugin.training.trainer import Trainer

    logging.getLogger("rawmsa_plugin.training").setLevel(logging.INFO)
    limit_threads(arguments.threads)
    recipe = read_recipe(arguments.recipe)
    if arguments.steps or arguments.seconds:
        recipe = replace(recipe, steps=arguments.steps, seconds=arguments.seconds)
    if arguments.seed is not None:
        recipe = replace(recipe, seed=arguments.seed)
    both = set(arguments.train) & set(arguments.valid)
    if both:
        raise InputError(f"split {min(both)!r} cannot serve both for training and for validation")
    start = arguments.start_from and weights_file(arguments.start_from)
    with protecting(checkpoint_files(start) if start else ()), process_group(arguments.device) as device:
        with_chis = [path for path in arguments.datasets if has_side_chains(path)]
        others = [path for path in arguments.datasets if path not in with_chis]
        chains = [
            *read_side_chains(with_chis),
            *(read_chains(others, arguments.train + arguments.valid) if others else ()),
        ]
        train, valid = (
            [chain for chain in chains if chain.split in splits] for splits in (arguments.train, arguments.valid)
        )
        Trainer(recipe, train, valid, arguments.output, device, start).run()
