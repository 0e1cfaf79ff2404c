"""Time the product through each interface, beside a baseline and its peers. Use an otherwise idle machine.

Run: python benchmarks/speed.py DATASET.parquet [--parts warm peers ...] [--peers PYTHON]

The inputs are the dataset's alignments, tiled or mutated to each size. The baseline is our own network as plain float32
PyTorch layers, as training runs it. `--peers` is a Python that has tr-rosetta-pytorch and transformers; freecontact is
taken from the PATH.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from pathlib import Path

import numpy as np
import torch

from rawmsa_hooks import Alignment, Host
from rawmsa_plugin import fold, load_prediction, predict, read_alignment, write
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.inference.memory import working_bytes
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.locations import weights_file

RAWMSA = [sys.executable, "-m", "rawmsa_plugin"]
TRROSETTA = (
    "import sys; from tr_rosetta_pytorch.cli import get_ensembled_predictions as run; run(sys.argv[1], 'tr.npz')"
)
ESM = """import sys, torch, transformers as t
name = "facebook/esm2_t33_650M_UR50D"
tokens = t.AutoTokenizer.from_pretrained(name)(open(sys.argv[1]).read().split()[1], return_tensors="pt")
with torch.no_grad():
    model = t.EsmForMaskedLM.from_pretrained(name, attn_implementation="eager")
    model.predict_contacts(tokens.input_ids, tokens.attention_mask)
"""


def seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def process(*command: object, stdin: Path = Path(os.devnull)) -> str:
    """Run a whole process, and return its time and its peak memory."""
    began = time.perf_counter()
    with stdin.open() as source:
        child = subprocess.Popen(
            list(map(str, command)), stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        peak = 0
        while child.poll() is None:
            with suppress(OSError, StopIteration):
                status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
                peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
            time.sleep(0.02)
    return "failed" if child.returncode else f"{time.perf_counter() - began:.1f} s, {peak * 1024 / 1e9:.2f} GB"


def a3m(alignment: Alignment, name: str = "x.a3m") -> Path:
    Path(name).write_text("".join(f">s{n}\n{row.tobytes().decode()}\n" for n, row in enumerate(alignment.letters)))
    return Path(name)


class Benchmark:
    def __init__(self, alignments: Sequence[Alignment], peers: str | None) -> None:
        self.alignments, self.peers_python, network = alignments, peers, load_checkpoint(weights_file("joint"))
        self.baseline = torch.inference_mode()(lambda each: network(torch.from_numpy(tokenize(each.letters))[None]))
        self.baseline(self.sized(50, 10))
        predict(self.sized(50, 100))

    def sized(self, length: int, depth: int) -> Alignment:
        """The largest alignment, tiled. Rows past its own are copies with a tenth of their letters redrawn."""
        source, rng = max(self.alignments, key=lambda each: each.letters.size).letters, np.random.default_rng(0)
        letters = source[np.arange(depth) % len(source)][:, np.arange(length) % source.shape[1]]
        changed = (rng.random(letters.shape, np.float32) < 0.1) & (letters != ord("-"))
        changed[: len(source)] = False
        letters[changed] = rng.choice(source[0], changed.sum())
        return Alignment(letters=letters)

    def warm(self) -> None:
        """Full predictions in a warm process, taking turns with the baseline."""
        for length in (150, 500, 1000):
            ours, theirs = (seconds(run, self.sized(length, 256)) for run in (predict, self.baseline))
            print(f"L {length}, 256 rows: predict() {ours:.1f} s; baseline {theirs:.1f} s")

    def commands(self) -> None:
        """Every command that follows a prediction, on a short and on a long chain."""
        for length in (130, 280, 1000):
            path = a3m(self.sized(length, 256))
            commands = [
                f"predict {path} -o out",
                "fold out/x.npz -o out/x.pdb",
                "restraints out/x.npz --format rosetta -o x.cst",
                "check out/x.npz out/x.pdb",
                "report out/x.npz -o x.html",
                "table out/x.npz -o x.tsv",
                "paint out/x.npz out/x.pdb --value rsa -o painted.pdb",
            ]
            if length < 1000:
                commands += [
                    "fold out/x.npz -o x.pdb --backbone",
                    "fold out/x.npz -o x.pdb --relax",
                    f"run {path} -o run{length}",
                ]
            print(f"L {length}:", *(f"{each}: {process(*RAWMSA, *each.split())}" for each in commands), sep="\n  ")
            prediction = load_prediction("out/x.npz")
            print(f"  x.npz {Path('out/x.npz').stat().st_size / 1e6:.1f} MB")
            if length < 1000:
                print(f"  fold() {min(seconds(fold, prediction) for _ in range(2)):.1f} s")

    def interfaces(self) -> None:
        """Each interface, over lengths and depths."""
        host, features = Host(), dict.fromkeys(("ss", "rsa", "contacts"), "joint")
        for length, depth in ((50, 1), (150, 256), (150, 100_000), (400, 2048)):
            path = a3m(alignment := self.sized(length, depth))
            print(
                f"L {length}, {depth} rows: command {process(*RAWMSA, 'predict', path, '-o', 'out')}",
                f"predict() {seconds(predict, path):.2f} s",
                f"hooks {seconds(host.predict, alignment, features):.2f} s",
                f"quick predict() {seconds(predict, path, only='ss,rsa'):.3f} s",
                sep="; ",
            )
        print(
            "L 35000, 256 rows, quick:",
            process(*RAWMSA, "predict", a3m(self.sized(35_000, 256)), "-o", "out", "--only", "ss,rsa"),
        )

    def long(self) -> None:
        """A long chain, beside the memory that the product expects to need."""
        estimate = working_bytes(load_checkpoint(weights_file("joint")), 256, 2500, pairs=True) / 1e9
        found = process(*RAWMSA, "predict", a3m(self.sized(2500, 256)), "-o", "out")
        print(f"L 2500, 256 rows: predict {found}; estimated {estimate:.2f} GB beyond the loaded program")
        print("L 2500: fold", process(*RAWMSA, "fold", "out/x.npz", "-o", "x.pdb"))

    def batch(self) -> None:
        """A thousand alignments, files in to files out."""
        Path("many").mkdir()
        for number in range(1000):
            a3m(self.alignments[number % len(self.alignments)], f"many/{number}.a3m")
        shape = np.mean([each.letters.shape for each in self.alignments], 0).round()
        print(
            f"1,000 alignments of about {shape}, quick:",
            process(*RAWMSA, "predict", "many", "-o", "out", "--only", "ss,rsa"),
        )

    def files(self) -> None:
        """Reading a gigabyte, and storing a prediction."""
        rows = a3m(self.sized(300, 10_000)).read_text().replace("A-", "Akl-")
        with Path("big.a3m").open("w") as file:
            file.writelines([rows] * (10**9 // len(rows)))
        print(
            f"reading A3M: {Path('big.a3m').stat().st_size / 1e6 / seconds(read_alignment, 'big.a3m'):.0f} MB/s;",
            end=" ",
        )
        print(
            "1 GB as a process:",
            process(sys.executable, "-c", "import rawmsa_plugin as r; r.read_alignment('big.a3m')"),
        )
        for length in (100, 300):
            spent = seconds(predict, alignment := self.sized(length, 256))
            writing = seconds(write, predict(alignment), "x.npz", "npz")
            print(f"L {length}: writing the .npz takes {writing / spent:.1%} of the prediction's time")

    def peers(self) -> None:
        """Whole processes, one protein each."""
        for length in (134, 242):
            path = a3m(alignment := self.sized(length, 256))
            Path("x.aln").write_bytes(b"".join(row.tobytes() + b"\n" for row in alignment.letters))
            Path("x.fasta").write_text(f">x\n{alignment.sequence}\n")
            times = {
                "rawmsa": process(*RAWMSA, "predict", path, "-o", "out"),
                "rawmsa, quick": process(*RAWMSA, "predict", path, "-o", "out", "--only", "ss,rsa"),
            }
            if self.peers_python:
                times["trRosetta"] = process(self.peers_python, "-c", TRROSETTA, path)
                times["ESM-2"] = process(self.peers_python, "-c", ESM, "x.fasta")
            if shutil.which("freecontact"):
                times["FreeContact"] = process("freecontact", stdin=Path("x.aln"))
            print(f"L {length}:", *(f"{name} {found}" for name, found in times.items()), sep="\n  ")


def main() -> None:
    parts = ["warm", "interfaces", "commands", "batch", "files", "peers", "long"]
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peers")
    arguments = parser.parse_args()
    benchmark = Benchmark([chain.alignment for chain in read_chains([arguments.dataset])], arguments.peers)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in arguments.parts:
            getattr(benchmark, part)()
            sys.stdout.flush()


if __name__ == "__main__":
    main()
