"""rawmsa dataset MSA... --structures DIR -o FILE"""

import argparse
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.guard import protecting, refuse_overwriting
from rawmsa_plugin._util.streams import stem, uncompressed_name
from rawmsa_plugin.batch.inputs import expand
from rawmsa_plugin.batch.reporter import Reporter, say
from rawmsa_plugin.cli import options
from rawmsa_plugin.datasets.annotations import NOTATIONS, read_annotations
from rawmsa_plugin.datasets.building import build_dataset
from rawmsa_plugin.datasets.labelling import Labeller
from rawmsa_plugin.datasets.relatives import read_superfamilies
from rawmsa_plugin.datasets.splitting import fold_shares
from rawmsa_plugin.structures.files import SUFFIXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "alignments", metavar="MSA", nargs="+", help="alignments named like 1abc_A.a3m, or folders of them"
    )
    parser.add_argument(
        "--structures",
        metavar="PATH",
        type=Path,
        nargs="+",
        default=[],
        help="PDB or mmCIF files named like 1abc.cif, or folders of them",
    )
    for kind in NOTATIONS:
        parser.add_argument(
            f"--{kind}", metavar="FILE", type=Path, help=f"records of a title, a sequence and its {kind} labels"
        )
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="the Parquet file to write")
    parser.add_argument("--superfamilies", metavar="TABLE", type=Path, help="lines of a chain and its superfamilies")
    parser.add_argument("--valid", metavar="SHARE", type=float, default=0.1, help="default: %(default)s")
    parser.add_argument("--test", metavar="SHARE", type=float, default=0.1, help="default: %(default)s")
    parser.add_argument("--folds", metavar="K", type=options.positive, help="make splits fold1 to foldK instead")
    parser.add_argument(
        "--max-rows", metavar="N", type=options.positive, default=3000, help="default: the first %(default)s"
    )
    parser.add_argument("--seed", type=options.whole, default=0)


def run(arguments: argparse.Namespace) -> int:
    shares = _shares(arguments)
    alignments: dict[str, Path] = {}
    for path in map(
        Path, expand(arguments.alignments, is_ours=lambda path: _is_structure(path) or path == arguments.output)
    ):
        if alignments.setdefault(stem(path), path) != path:
            raise InputError(f"{alignments[stem(path)]} and {path} would both be chain {stem(path)!r}")
    files = [file for path in arguments.structures for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    structures = {stem(file).lower(): file for file in files if _is_structure(file)}
    label_files = {kind: getattr(arguments, kind) for kind in NOTATIONS if getattr(arguments, kind)}
    if not (files or label_files):
        raise InputError("give the labels with --structures, --disorder or --topology")
    annotations = {kind: read_annotations(path, kind) for kind, path in label_files.items()}
    superfamilies = read_superfamilies(arguments.superfamilies) if arguments.superfamilies else {}
    reporter = Reporter()
    with protecting([*alignments.values(), *structures.values()]):
        refuse_overwriting(arguments.output)
        chains = reporter.each(alignments.values(), Labeller(structures, annotations, arguments.max_rows), "chain")
        sizes = build_dataset(chains, arguments.output, superfamilies, shares, arguments.seed)
    say(f"wrote {', '.join(f'{sizes[name]} {name}' for name in shares)}; skipped {reporter.failures}")
    return reporter.exit_status


def _is_structure(path: Path) -> bool:
    return uncompressed_name(path).lower().endswith(SUFFIXES)


def _shares(arguments: argparse.Namespace) -> dict[str, float]:
    shares = {"train": 1 - arguments.valid - arguments.test, "valid": arguments.valid, "test": arguments.test}
    if not all(share >= 0 for share in shares.values()):
        raise InputError("--valid and --test must be shares from 0 that add up to at most 1")
    return fold_shares(arguments.folds) if arguments.folds else {name: share for name, share in shares.items() if share}
