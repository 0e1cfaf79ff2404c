"""Repeat the rawMSA paper's experiments at a small scale. Finished runs are kept, so this can be stopped and resumed.

Run: python benchmarks/paper_experiments.py DATASET... -o DIR
The datasets must hold the splits ``train`` and ``valid``.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from biotite.sequence.align import SubstitutionMatrix
from msgspec import structs

from rawmsa_plugin._util.devices import choose_device, limit_threads
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.datasets.splitting import deal, fold_shares
from rawmsa_plugin.evaluation.evaluating import evaluate
from rawmsa_plugin.msa.tokens import LETTERS, tokenize
from rawmsa_plugin.predicting.predictor import Choices, Predictor
from rawmsa_plugin.training.recipe import read_recipe
from rawmsa_plugin.training.trainer import Trainer

DEPTH = 100
FOLD_SAMPLE = 300
SS_RSA_VARIANTS = {
    "raw-100": {},
    "pssm": {"input": "pssm", "depth": 1000},
    "one-hot-100": {"input": "one-hot"},
    "raw-10": {"depth": 10},
    "raw-250": {"depth": 250, "pool": 25},
    "raw-1000": {"depth": 1000, "pool": 30},
}
CMAP_VARIANTS = {"cmap-paper": {"correlation": 0, "dilations": [1]}, "cmap-ours": {}}
_MATRIX = SubstitutionMatrix.std_protein_matrix()
_BLOSUM = np.pad([[_MATRIX.get_score(a, b) for b in LETTERS] for a in LETTERS], (0, 1))


def reordered(chains: Sequence[Chain], order: Callable[[np.ndarray], np.ndarray]) -> list[Chain]:
    """The same first rows in another order, with the query still first."""
    changed = []
    for chain in chains:
        letters = chain.alignment.letters[:DEPTH]
        letters = letters[np.r_[0, 1 + order(tokenize(letters))]]
        changed.append(replace(chain, alignment=replace(chain.alignment, letters=letters)))
    return changed


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    chains = list(read_chains(arguments.datasets, ["train", "valid"]))
    train, valid = ([chain for chain in chains if chain.split == split] for split in ("train", "valid"))
    rng = np.random.default_rng(0)

    def fit(name: str, recipe: str, changes: dict, train: Sequence[Chain], valid: Sequence[Chain]) -> Path:
        base = read_recipe(recipe)
        sampling = structs.replace(base.sampling, max_rows=1000, subsample=0.0)
        changed = structs.replace(base, steps=arguments.steps, network=base.network | changes, sampling=sampling)
        return Trainer(changed, train, valid, arguments.output / name, choose_device(None)).run()

    def report(name: str, models: Sequence[Path], held_out: Sequence[Chain]) -> None:
        scores = evaluate(Predictor(Choices(model=models)), held_out)["all"]["scores"]
        shown = {key: round(scores[key]["mean"], 1) for key in ("Q3", "RSA4", "long_L5") if key in scores}
        print(name, json.dumps(shown), flush=True)

    models = {}
    for name, changes in SS_RSA_VARIANTS.items():
        models[name] = fit(name, "ss-rsa", changes, train, valid)
        report(name, [models[name]], valid)
    report("ensemble-100-250-1000", [models[f"raw-{depth}"] for depth in (100, 250, 1000)], valid)
    orders = {
        "blosum62-order": lambda tokens: np.argsort(-_BLOSUM[tokens[0], tokens[1:]].sum(1), kind="stable"),
        "shuffled": lambda tokens: rng.permutation(len(tokens) - 1),
    }
    for name, order in orders.items():
        held_out = reordered(valid, order)
        report(name, [fit(name, "ss-rsa", {}, reordered(train, order), held_out)], held_out)
    folds = np.array(deal(train, fold_shares(5)))
    for fold in fold_shares(5):
        inside = [train[index] for index in np.flatnonzero(folds != fold)]
        outside = [train[index] for index in rng.permutation(np.flatnonzero(folds == fold))[:FOLD_SAMPLE]]
        report(f"{fold} of {np.sum(folds == fold)} chains", [fit(fold, "ss-rsa", {}, inside, valid)], outside)
    for name, changes in CMAP_VARIANTS.items():
        report(name, [fit(name, "cmap", changes, train, valid)], valid)


if __name__ == "__main__":
    main()
