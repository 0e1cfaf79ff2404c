"""rawmsa dataset MSA... --structures DIR -o FILE"""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from rawmsa_hooks import InputError
from rawmsa_plugin._util.guard import refuse_overwriting
from rawmsa_plugin._util.messages import printable
from rawmsa_plugin.batch.jobs import expand, stem
from rawmsa_plugin.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "alignments", metavar="MSA", nargs="+", help="alignments named like 1abc_A.a3m, or folders of them"
    )
    parser.add_argument(
        "--structures",
        metavar="PATH",
        type=Path,
        nargs="+",
        required=True,
        help="PDB or mmCIF files named like 1abc.cif, or folders of them",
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


def run(arguments: argparse.Namespace) -> None:
    from rawmsa_plugin.datasets.building import build_dataset, label_all
    from rawmsa_plugin.datasets.relatives import read_superfamilies
    from rawmsa_plugin.datasets.splitting import fold_shares
    from rawmsa_plugin.structures.files import SUFFIXES

    shares = {"train": 1 - arguments.valid - arguments.test, "valid": arguments.valid, "test": arguments.test}
    if not all(share >= 0 for share in shares.values()):
        raise InputError("--valid and --test must be shares from 0 that add up to at most 1")
    shares = (
        fold_shares(arguments.folds) if arguments.folds else {name: share for name, share in shares.items() if share}
    )
    alignments: dict[str, Path] = {}
    for path in map(Path, expand(arguments.alignments, arguments.output)):
        if alignments.setdefault(stem(path), path) != path:
            raise InputError(f"{alignments[stem(path)]} and {path} would both be chain {stem(path)!r}")
    files = [file for path in arguments.structures for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    structures = {
        stem(file).lower(): file for file in files if file.name.lower().removesuffix(".gz").endswith(SUFFIXES)
    }
    refuse_overwriting([arguments.output], [*alignments.values(), *files, arguments.superfamilies])
    table = read_superfamilies(arguments.superfamilies) if arguments.superfamilies else {}

    def skip(name: str, reason: str) -> None:
        tqdm.write(printable(f"rawmsa: skipped {name}: {reason}"), sys.stderr)

    chains = label_all(tqdm(alignments.items(), unit="chain", disable=None), structures, arguments.max_rows, skip)
    sizes = build_dataset(chains, arguments.output, table, shares, arguments.seed)
    tally = ", ".join(f"{sizes[name]} {name}" for name in shares)
    print(f"rawmsa: wrote {tally}; skipped {len(alignments) - sizes.total()}", file=sys.stderr)
