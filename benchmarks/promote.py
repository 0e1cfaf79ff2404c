"""Make a run's weights the shipped `joint`, if the validation chains say that they are better.

They must gain in long-range contacts, and lose nothing that matters elsewhere. The run may consist of its pieces alone.
The tests' stored outputs are then made anew. The figures in docs/accuracy.md must be measured again.

Run: python benchmarks/promote.py RUN VALID.parquet [--dry-run]
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.evaluation.evaluating import evaluate
from rawmsa_plugin.networks.locations import checkpoint_files, weights_file
from rawmsa_plugin.predicting.predictor import Choices, Predictor
from rawmsa_plugin.training.pieces import join_pieces

ROOT = Path(__file__).parents[1]
LEAST_GAINS = {"long_L": 0.3, "Q3": -0.2, "RSA4": -0.3}  # points


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("run", type=Path)
    parser.add_argument("valid", type=Path)
    parser.add_argument("--dry-run", action="store_true")
    arguments = parser.parse_args()
    join_pieces(arguments.run)
    chains, candidate = list(read_chains([arguments.valid], ["valid"])), weights_file(str(arguments.run))
    old, new = (evaluate(Predictor(Choices(model=each)), chains)["all"]["scores"] for each in ("joint", candidate))
    gains = {name: new[name]["mean"] - old[name]["mean"] for name in LEAST_GAINS}
    for name, gain in gains.items():
        print(f"{name}\t{old[name]['mean']:.1f}\t{new[name]['mean']:.1f}\t{gain:+.1f}")
    if any(gains[name] < least for name, least in LEAST_GAINS.items()):
        sys.exit("the shipped weights stay")
    if not arguments.dry_run:
        for source, target in zip(
            *map(checkpoint_files, (candidate, ROOT / "weights" / "joint.safetensors")), strict=True
        ):
            shutil.copyfile(source, target)
        subprocess.run([sys.executable, ROOT / "tests" / "inference" / "test_reference.py"], check=True)
        print("the run's weights are now weights/joint")


if __name__ == "__main__":
    main()
