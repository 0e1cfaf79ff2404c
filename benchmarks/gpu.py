"""Check and time a GPU in under five minutes, with only the example's data, and without biotite, mdtraj or gemmi.

Each part runs in a process of its own and has a time limit, so that one which fails or hangs costs no other. The
figures are written after each. `--rehearse` runs everything at a small size on the CPU.

Run: python benchmarks/gpu.py [-o figures.json] [--device cuda:N] [--rehearse]
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from msgspec import structs

from rawmsa_hooks import Alignment
from rawmsa_plugin import fold_ensemble, predict, read_alignment
from rawmsa_plugin.cli.main import main as rawmsa
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.folding.frames import build_chain
from rawmsa_plugin.inference.passes import joint_pass
from rawmsa_plugin.msa.a3m import a3m_text
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.training.recipe import read_recipe
from rawmsa_plugin.training.trainer import Trainer

EXAMPLE = Path(__file__).parents[1] / "examples" / "data" / "csde.a3m"
SECONDS = {"agreement": 30, "prediction": 40, "batch": 35, "fold": 30, "step": 40, "compiled step": 120}
Figures = dict[str, float]


class Parts:
    def __init__(self, device: str, rehearse: bool) -> None:
        self.device, self.rehearse, self.example = device, rehearse, read_alignment(EXAMPLE)

    def sized(self, length: int, depth: int = 256) -> Alignment:
        """The example, tiled, with a fifth of the hits' letters redrawn."""
        length, depth = (length // 16, 16) if self.rehearse else (length, depth)
        source, rng = self.example.letters[:, 16:], np.random.default_rng(0)
        letters = source[np.arange(depth) % len(source)][:, np.arange(length) % source.shape[1]]
        changed = rng.random(letters.shape) < 0.2 * (np.arange(depth) > 0)[:, None]
        return Alignment(letters=np.where(changed, rng.choice(source[0], letters.shape), letters))

    def milliseconds(self, work: Callable[[], object], repeats: int = 5) -> float:
        """The median, after a call to warm up."""
        times = []
        for _ in range(1 + (1 if self.rehearse else repeats)):
            began = time.perf_counter()
            work()
            if self.device != "cpu":
                torch.cuda.synchronize(self.device)
            times.append(1000 * (time.perf_counter() - began))
        return float(np.median(times[1:]))

    def agreement(self) -> Figures:
        """The largest differences from the CPU. Under 0.05 is what bfloat16 explains."""
        alignment = self.sized(640) if self.rehearse else self.example
        own, on_cpu = (predict(alignment, device=each) for each in (self.device, "cpu"))
        arrays = {"ss3": lambda x: x.ss.ss3, "rsa": lambda x: x.rsa.rsa, "contact": lambda x: x.contacts.contact}
        return {name: float(np.abs(of(own) - of(on_cpu)).max()) for name, of in arrays.items()}

    def prediction(self) -> Figures:
        """The network alone, whose targets are 7 ms at L 256 and 60 ms at L 1,024; and the whole call."""
        network, figures = load_checkpoint(weights_file("joint")).to(self.device), {}
        for length in (256, 512, 1024):
            alignment = self.sized(length)
            tokens = tokenize(alignment.letters)
            with torch.inference_mode():
                figures[f"network, L {length}, ms"] = self.milliseconds(lambda x=tokens: joint_pass(network, x, True))
            figures[f"predict(), L {length}, ms"] = self.milliseconds(
                lambda x=alignment: predict(x, device=self.device), 2
            )
        return figures

    def batch(self) -> Figures:
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count := 4 if self.rehearse else 48):
                Path(folder, f"{number}.a3m").write_text(a3m_text(self.sized(160 + 4 * number)))
            began = time.perf_counter()
            assert rawmsa(["predict", folder, "-o", f"{folder}/out", "--device", self.device]) == 0
            return {"proteins a second": count / (time.perf_counter() - began)}

    def fold(self) -> Figures:
        prediction = predict(self.sized(320) if self.rehearse else self.example, device=self.device)
        devices = dict.fromkeys((self.device, "cpu"))
        return {
            f"{each}, ms": self.milliseconds(lambda x=each: fold_ensemble(prediction, 1, device=x), 1)
            for each in devices
        }

    def step(self, compiled: bool = False) -> Figures:
        """A step of `joint-continue` at its first crop, whose target is 60 ms. The labels are those of a helix."""
        recipe = read_recipe("joint-continue")
        alignment, count = self.sized(recipe.sampling.crops[0], 512), 1 if self.rehearse else recipe.sampling.batches[0]
        length = alignment.length
        helix = build_chain(np.full(length, -1.1), np.full(length, -0.75)).numpy()
        chain = replace(Chain.without_structure("helix", alignment), ss8="H" * length, backbone=helix)
        sampling = structs.replace(recipe.sampling, crops=(length,), batches=(count,), max_rows=alignment.depth)
        recipe = structs.replace(recipe, sampling=sampling, compile=compiled)
        with tempfile.TemporaryDirectory() as folder:
            trainer = Trainer(recipe, [chain], [chain], Path(folder), torch.device(self.device), weights_file("joint"))
            batch, began = trainer.course.draw(np.random.default_rng(0)), time.perf_counter()
            trainer._step(batch, 0, 0)
            figures = {"first step, s": time.perf_counter() - began}
            figures["step, ms"] = self.milliseconds(lambda: trainer._step(batch, 0, 0), 10)
            return figures | {"compiled": float(trainer.is_compiled)}

    def compiled_step(self) -> Figures:
        return self.step(compiled=True)


def run_alone(part: str) -> Figures | str:
    try:
        command = [sys.executable, __file__, *sys.argv[1:], "--part", part]
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS[part])
    except subprocess.TimeoutExpired:
        return f"stopped after {SECONDS[part]} s"
    return f"failed: {done.stderr[-1500:]}" if done.returncode else json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("-o", "--output", type=Path)
    parser.add_argument("--device", default="cuda:0")
    parser.add_argument("--rehearse", action="store_true")
    parser.add_argument("--part", choices=SECONDS, help="run only this part, in this process")
    arguments = parser.parse_args()
    logging.getLogger("rawmsa_plugin.predicting").setLevel(logging.ERROR)
    device = "cpu" if arguments.rehearse else arguments.device
    if arguments.part:
        print(json.dumps(getattr(Parts(device, arguments.rehearse), arguments.part.replace(" ", "_"))()))
        return
    figures = {
        "device": "cpu" if arguments.rehearse else torch.cuda.get_device_name(device),
        "torch": torch.__version__,
    }
    for part in SECONDS:
        figures[part] = run_alone(part)
        print(part, figures[part], flush=True)
        if arguments.output:
            arguments.output.write_text(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
