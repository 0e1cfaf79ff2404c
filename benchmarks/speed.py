"""Time the product through each interface, beside a baseline and its peers. Use an otherwise idle machine.

Run: python benchmarks/speed.py DATASET.parquet [--parts warm peers ...] [--prototype DIR] [--peers PYTHON]

The inputs are the dataset's alignments, tiled or mutated to each size. `--prototype` is a folder with the float32
research network (network.py and joint.safetensors). `--peers` is a Python that has tr-rosetta-pytorch and transformers;
freecontact and reprof are taken from the PATH.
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
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from rawmsa_hooks import Alignment, Host
from rawmsa_plugin import predict, read_alignment, write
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
    def __init__(self, alignments: Sequence[Alignment], prototype: Path | None, peers: str | None) -> None:
        self.alignments, self.peers_python, self.baseline = alignments, peers, None
        if prototype:
            sys.path.insert(0, str(prototype))
            network = __import__("network").JointNetwork().eval()
            network.load_state_dict(load_file(prototype / "joint.safetensors"))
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
        for name, inputs in (("the dataset", self.alignments), ("L 400, 256 rows", [self.sized(400, 256)] * 2)):
            times = [
                (seconds(predict, replace(each)), self.baseline and seconds(self.baseline, each)) for each in inputs
            ]
            ours = sum(pair[0] for pair in times)
            theirs = f"; baseline {sum(pair[1] for pair in times):.1f} s" if self.baseline else ""
            print(f"{name}, {len(inputs)} inputs: {ours:.1f} s{theirs}")
        matrix = torch.randn(2048, 2048)
        rate = 2 * 2048**3 / min(seconds(torch.mm, matrix, matrix) for _ in range(5))
        # For each pair: Winograd's products, the triangle's layers and products, and the first and last layers.
        done = 2 * (20 * 128**2 * 64 / 36 + 10 * (128 * 448 + 64 * 400) + 256 * 264 + 128 * 580) * 400**2 / (ours / 2)
        print(f"matrix products: {done / 1e9:.0f} GFLOP/s at L 400, of the machine's {rate / 1e9:.0f}")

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
        """Long chains, beside the memory that the product expects to need."""
        for length in (1000, 2500):
            estimate = working_bytes(load_checkpoint(weights_file("joint")), 256, length, pairs=True) / 1e9
            found = process(*RAWMSA, "predict", a3m(self.sized(length, 256)), "-o", "out")
            print(f"L {length}, 256 rows: command {found}; estimated {estimate:.2f} GB beyond the loaded program")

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
        """Reading a gigabyte, and writing the default files."""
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
            writing = sum(
                seconds(write, predict(alignment), f"x.{name}", name) for name in ("ss2", "solv", "rr", "npz")
            )
            print(f"L {length}: writing takes {writing / spent:.1%} of the prediction's time")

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
            if shutil.which("reprof"):
                times["Reprof, one sequence"] = process("reprof", "-i", "x.fasta", "-o", "x.reprof")
            print(f"L {length}:", *(f"{name} {found}" for name, found in times.items()), sep="\n  ")


def main() -> None:
    parts = ["warm", "interfaces", "batch", "files", "peers", "long"]
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--prototype", type=lambda text: Path(text).resolve())
    parser.add_argument("--peers")
    arguments = parser.parse_args()
    benchmark = Benchmark(
        [chain.alignment for chain in read_chains([arguments.dataset])], arguments.prototype, arguments.peers
    )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in arguments.parts:
            getattr(benchmark, part)()
            sys.stdout.flush()


if __name__ == "__main__":
    main()
