"""Interfaces of known complexes: their contacts, their folded models, and a screen against wrong pairs.

The folder holds NAME.a3m.gz, ColabFold complexes of two chains, and NAME.cb.npy, the true CB coordinates of their
joined residues. Where a paired row's name has four parts joined by underscores, the first is its organism.

Run: python benchmarks/complexes.py FOLDER contacts|fold|screen [--longest N] [--keep DIR]
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import mannwhitneyu

from rawmsa_hooks import Prediction, Target
from rawmsa_hooks.interfaces import CONFIDENT
from rawmsa_plugin import fold_ensemble, load_prediction, predict, read_target, save_prediction
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.cli.main import main as rawmsa

SCREEN_DEPTHS = (32, 128)
WRONG_PAIRS = 12


def between(points: np.ndarray, target: Target) -> np.ndarray:
    first = target.chain_lengths[0]
    return cdist(points[:first], points[first:])


def predictions(
    targets: dict[Path, Target], keep: Path | None
) -> Iterator[tuple[Target, np.ndarray, Prediction, float]]:
    """Each target, its true distances between the chains, its prediction, and the seconds that took."""
    predict("MKV")
    for path, target in targets.items():
        stored, began = keep and keep / f"{target.name}.npz", time.perf_counter()
        if stored and stored.exists():
            prediction, seconds = load_prediction(stored), np.nan
        else:
            prediction = predict(target)
            seconds = time.perf_counter() - began
            if stored:
                save_prediction(prediction, stored)
        yield target, between(np.load(path.with_name(f"{target.name}.cb.npy")), target), prediction, seconds


def measure_contacts(targets: dict[Path, Target], keep: Path | None) -> None:
    precisions, confident = [], []
    for target, true, prediction, seconds in predictions(targets, keep):
        first, known = target.chain_lengths[0], np.isfinite(true)
        probability, is_contact = prediction.contacts.contact[:first, first:][known], true[known] < 8
        ranked = is_contact[np.argsort(-probability)]
        precisions.append([ranked[:10].mean(), ranked[: is_contact.sum()].mean()])
        confident += is_contact[probability >= CONFIDENT].tolist()
        shown = "best 10 {:.2f}\tbest K {:.2f}".format(*precisions[-1])
        print(f"{target.name}\t{len(target.sequence)}\t{shown}\t{seconds:.1f} s", flush=True)
    print("mean: best 10 {:.3f}, best K {:.3f}".format(*np.mean(precisions, 0)))
    print(f"true, of {len(confident)} pairs given {CONFIDENT} or more: {np.mean(confident):.3f}")


def measure_folds(targets: dict[Path, Target], keep: Path | None) -> None:
    shares = []
    for target, true, prediction, _ in predictions(targets, keep):
        began = time.perf_counter()
        (model,) = fold_ensemble(prediction, 1)
        points = model.positions_of("CA")
        points[model.residues[model.names == "CB"]] = model.positions_of("CB")
        shares.append((between(points, target)[true < 8] < 10).mean())
        shown = f"within 10 A {shares[-1]:.2f}\tconfidence {model.interfaces['A-B']:.0f}"
        print(f"{target.name}\t{shown}\t{time.perf_counter() - began:.0f} s", flush=True)
    print(f"{np.sum(np.array(shares) >= 0.5)} of {len(shares)} have half of their true interface pairs within 10 A")


def wrong_pairs(targets: list[Target]) -> list[Target]:
    """The smallest pairs of chains from different complexes that have many organisms in common."""
    chains = []
    for target in targets:
        for chain in target.chains:
            rows = {title.split(b"_")[0]: row for row, title in enumerate(chain.titles) if title.count(b"_") == 3}
            chains.append((target.name[:4], chain, rows))
    pairs = []
    for (entry, first, rows), (other_entry, second, other_rows) in combinations(chains, 2):
        pairing = [(row, other_rows[organism]) for organism, row in rows.items() if organism in other_rows]
        if entry != other_entry and len(pairing) >= max(SCREEN_DEPTHS):
            pairs.append(Target(chains=(first, second), pairing=np.array(pairing)))
    return sorted(pairs, key=lambda each: len(each.sequence))[:WRONG_PAIRS]


def measure_screen(targets: dict[Path, Target], threads: int | None) -> None:
    """True and wrong pairs get the same number of paired rows, so that depth cannot tell them apart."""
    true = [target for target in targets.values() if len(target.pairing) >= max(SCREEN_DEPTHS)]
    kinds, rng = {"true": true, "wrong": wrong_pairs(true)}, np.random.default_rng(0)
    mean_length = np.mean([len(target.sequence) for members in kinds.values() for target in members])
    for depth in SCREEN_DEPTHS:
        with tempfile.TemporaryDirectory() as folder:
            for kind, members in kinds.items():
                for number, target in enumerate(members):
                    query, *hits = target.paired_letters()
                    rows = "".join(
                        f">row\n{row.tobytes().decode()}\n" for row in [query, *rng.permutation(hits)[:depth]]
                    )
                    Path(folder, f"{kind}{number}.a3m").write_text("#{},{}\t1,1\n".format(*target.chain_lengths) + rows)
            began = time.perf_counter()
            rawmsa(["screen", folder, "-o", f"{folder}/ranked.tsv", *(["--threads", str(threads)] if threads else [])])
            minutes = (time.perf_counter() - began) / 60
            table = list(csv.DictReader(Path(folder, "ranked.tsv").read_text().splitlines(), delimiter="\t"))
        scores = [[float(row["interface_score"]) for row in table if row["name"].startswith(kind)] for kind in kinds]
        auc = mannwhitneyu(*scores).statistic / len(scores[0]) / len(scores[1])
        print(f"{depth} rows: AUC {auc:.3f}; true {scores[0]}; wrong {scores[1]}")
        print(f"{len(table) / minutes:.1f} pairs a minute, of {mean_length:.0f} residues on average", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["contacts", "fold", "screen"])
    parser.add_argument("--longest", type=int, default=1100, help="leave out larger complexes")
    parser.add_argument("--without", nargs="+", default=[], help="names to leave out")
    parser.add_argument("--keep", type=Path, help="store the predictions there, and use them again")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    everything = {path: read_target(path) for path in arguments.folder.glob("*.a3m.gz")}
    by_size = sorted(everything.items(), key=lambda item: len(item[1].sequence))
    targets = {
        path: target
        for path, target in by_size
        if len(target.sequence) <= arguments.longest and target.name not in arguments.without
    }
    if arguments.part == "screen":
        measure_screen(targets, arguments.threads)
    else:
        (measure_contacts if arguments.part == "contacts" else measure_folds)(targets, arguments.keep)


if __name__ == "__main__":
    main()
