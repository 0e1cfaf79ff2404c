"""What `rawmsa evaluate` does not tell of disorder and topology.

erased: the membrane proteins of a dataset in which half of a helix is taken for unstructured.
depth: how far the answers from 1 and 10 rows lie from those of all rows, for a folder of deep alignments.
speed: four features for each alignment of a dataset, files in to files out, beside metapredict if it is installed.

Run: python benchmarks/regions.py erased|depth|speed PATH [--split NAME]
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rawmsa_plugin import predict, read_alignment
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.inference.unstructured import unstructured_share

METAPREDICT = "import sys, metapredict; metapredict.predict_disorder_fasta(sys.argv[1], output_file=sys.argv[2])"
PROTEINS = 2000


def erased(path: Path, splits: list[str] | None) -> None:
    losses = []
    for chain in read_chains([path], splits):
        if "H" in chain.topology:
            found = predict(chain.alignment, only="disorder,topology")
            share = unstructured_share(found.disorder, found.topology)
            losses.append(any(share[slice(*helix.span())].mean() > 0.5 for helix in re.finditer("H+", chain.topology)))
    print(f"{sum(losses)} of {len(losses)} helical membrane proteins lose a helix")


def depth(folder: Path, _: object) -> None:
    agreements = {1: [], 10: []}
    for path in sorted(folder.glob("*.a3m.gz")):
        alignment = read_alignment(path)
        deep = predict(alignment, only="disorder,topology")
        for rows, found in agreements.items():
            chosen = np.unique(np.linspace(0, alignment.depth - 1, rows).astype(int))
            cut = predict(replace(alignment, letters=alignment.letters[chosen]), only="disorder,topology")
            gap = np.abs(cut.disorder.disorder - deep.disorder.disorder).mean()
            same_calls = np.mean(cut.disorder.disordered == deep.disorder.disordered)
            found.append([gap, same_calls, *((s in cut.topology.states) == (s in deep.topology.states) for s in "SH")])
    for rows, found in agreements.items():
        text = "mean gap in disorder {:.3f}, same calls {:.3f}; same on signal peptide {:.2f}, on membrane {:.2f}"
        print(f"{rows} rows:", text.format(*np.mean(found, 0)))


def speed(path: Path, splits: list[str] | None) -> None:
    alignments = [chain.alignment for chain in read_chains([path], splits)]
    alignments = [alignments[number % len(alignments)] for number in range(PROTEINS)]
    print("rows and columns on average:", np.mean([each.letters.shape for each in alignments], 0).round())
    with tempfile.TemporaryDirectory() as folder:
        (inputs := Path(folder, "in")).mkdir()
        for number, each in enumerate(alignments):
            (inputs / f"{number}.a3m").write_text("".join(f">s\n{row.tobytes().decode()}\n" for row in each.letters))
        Path(folder, "all.fa").write_text("".join(f">{n}\n{each.sequence}\n" for n, each in enumerate(alignments)))
        commands = {
            "rawmsa": ["-m", "rawmsa_plugin", "predict", "in", "-o", "out", "--only", "ss,rsa,disorder,topology"]
        }
        if find_spec("metapredict"):
            commands["metapredict"] = ["-c", METAPREDICT, "all.fa", "all.csv"]
        for name, command in commands.items():
            began = time.perf_counter()
            subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True)
            print(f"{name}: {PROTEINS / (time.perf_counter() - began):.0f} proteins a second")


def main() -> None:
    parts = {each.__name__: each for each in (erased, depth, speed)}
    parser = argparse.ArgumentParser()
    parser.add_argument("part", choices=parts)
    parser.add_argument("path", type=Path)
    parser.add_argument("--split", action="append")
    arguments = parser.parse_args()
    parts[arguments.part](arguments.path, arguments.split)


if __name__ == "__main__":
    main()
