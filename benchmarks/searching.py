"""Search a database for each chain of a dataset, by each local engine and by HMMER's jackhmmer, and score the results.

`--memory` runs one round for two chains under a cap on each process's data, and gives the peak.

Run: python benchmarks/searching.py DATASET.parquet DATABASE.fasta [--engines mmseqs,hmmer,jackhmmer] [--threads N]
     python benchmarks/searching.py DATASET.parquet DATABASE.fasta --memory GB --engines hmmer
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from rawmsa_plugin import predict, read_alignment
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.structures.geometry import true_distances
from rawmsa_plugin.structures.states import three_states


def search_command(engine: str, chains: list[Chain], folder: Path, arguments: argparse.Namespace) -> list[str]:
    (fasta := folder / "queries.fasta").write_text(
        "".join(f">q{k}\n{each.alignment.sequence}\n" for k, each in enumerate(chains))
    )
    options = ["--database", arguments.database, "--engine", engine, "--threads", str(arguments.threads)]
    return [sys.executable, "-m", "rawmsa_plugin", "search", str(fasta), "-o", str(folder), *options]


def search(engine: str, chains: list[Chain], folder: Path, arguments: argparse.Namespace) -> list[Path]:
    if engine != "jackhmmer":
        subprocess.run(search_command(engine, chains, folder, arguments), check=True)
        return [folder / f"q{k}.a3m" for k in range(len(chains))]
    for k, chain in enumerate(chains):
        (query := folder / "query.fasta").write_text(f">q{k}\n{chain.alignment.sequence}\n")
        limits = [word for flag in ("-E", "--incE", "--incdomE") for word in (flag, "1e-3")]
        workers = ["--cpu", str(arguments.threads if arguments.threads > 1 else 0)]
        outputs = ["-o", "/dev/null", "--noali", "-A", folder / f"q{k}.sto"]
        subprocess.run(["jackhmmer", "-N", "3", *workers, *limits, *outputs, query, arguments.database], check=True)
    return [folder / f"q{k}.sto" for k in range(len(chains))]


def accuracy(chain: Chain, path: Path) -> tuple[float, float, float]:
    """The rows, Q3, and the precision of the L likeliest long-range contacts."""
    alignment = replace(read_alignment(path, query=path.stem), cautions=())
    prediction = predict(alignment)
    right = np.array(list(prediction.ss.states)) == np.array(list(three_states(chain.ss8)))
    distances, (i, j, _) = true_distances(chain.backbone, alignment.sequence), prediction.contacts.ranked(24)
    ranked = distances[i, j][np.isfinite(distances[i, j])]
    return alignment.depth, 100 * right[chain.observed].mean(), 100 * np.mean(ranked[: alignment.length] < 8)


def peak_memory(command: list[str], cap: int) -> float:
    """In GB, of the process and its children, without the files that they map and the system can drop."""
    process = psutil.Popen(command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)))
    peak = 0
    while process.poll() is None:
        try:
            family = [each.memory_info() for each in (process, *process.children(recursive=True))]
            peak = max(peak, sum(each.rss - each.shared for each in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    return np.nan if process.returncode else peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    parser.add_argument("database")
    parser.add_argument("--engines", default="mmseqs,hmmer,jackhmmer")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--memory", type=float, metavar="GB")
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    chains = list(read_chains([arguments.dataset]))
    for engine in arguments.engines.split(","):
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            if arguments.memory:
                peak = peak_memory(
                    [*search_command(engine, chains[:2], Path(folder), arguments), "--rounds", "1"],
                    int(arguments.memory * 1e9),
                )
                print(f"{engine}\t{time.perf_counter() - began:.0f} s\tpeak {peak:.2f} GB", flush=True)
                continue
            paths = search(engine, chains, Path(folder), arguments)
            print(f"{engine}\t{time.perf_counter() - began:.0f} s", end="\t", flush=True)
            rows, q3, top_l = np.transpose([accuracy(*each) for each in zip(chains, paths, strict=True)])
            print(f"median rows {np.median(rows):.0f}\tQ3 {q3.mean():.1f}\ttop-L {top_l.mean():.1f}", flush=True)


if __name__ == "__main__":
    main()
