"""Continue a small `joint` with each candidate change for equally long, with two seeds, and score each on `valid`.

"Steered" gives each chain L/5 true contacts and one row, and "interface" cuts it in two and scores the pairs between
the halves. Each cell is a mean over the seeds, and their difference.

Run: python benchmarks/trials.py RUN_OF_JOINT_SMALL VALID.parquet TRAIN.parquet... -o DIR [--seconds N] [--only A,B]
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.joint.steering import Known
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.structures.geometry import true_distances
from rawmsa_plugin.training.batches import IGNORE, Batch, collate
from rawmsa_plugin.training.losses import labels_for
from rawmsa_plugin.training.measurements import sample_pairs
from rawmsa_plugin.training.recipe import Recipe, read_recipe
from rawmsa_plugin.training.splitting import JUNCTION, split_chains
from rawmsa_plugin.training.trainer import Trainer

LONGEST, ROWS = 200, 512


def candidates(plain: Recipe) -> dict[str, Recipe]:
    return {
        "plain": plain,
        "recycling": replace(plain, recycle=True),
        "averaged weights": replace(plain, optimization=replace(plain.optimization, average=200)),
        "deeper rows": replace(plain, sampling=replace(plain.sampling, max_rows=3 * plain.sampling.max_rows)),
        "known distances": replace(plain, sampling=replace(plain.sampling, steered=0.3)),
        "split chains": replace(plain, sampling=replace(plain.sampling, split=0.25)),
    }


def precision(network: torch.nn.Module, batch: Batch, counted: torch.Tensor, share: float) -> float:
    """Of the best `share` x L pairs among those counted."""
    logits = network(batch.tokens, batch.known)["dist"][0]
    true = labels_for(batch, ["dist"])["dist"][0]
    counted = counted & (true != IGNORE)
    best = logits.softmax(-1)[..., 1:13].sum(-1)[counted].argsort(descending=True)[: int(share * len(true))]
    return ((true[counted][best] >= 1) & (true[counted][best] <= 12)).float().mean().item()


@torch.no_grad()
def scores(weights: Path, chains: list[Chain]) -> np.ndarray:
    """Q8, top-L, steered top-L and interface top-L/5."""
    network, rows = load_checkpoint(weights), []
    for number, chain in enumerate(chains):
        length, rng = chain.alignment.length, np.random.default_rng(number)
        deep = chain.cut(chain.alignment.letters[:ROWS])
        batch, long_range = collate([deep]), torch.ones(length, length, dtype=torch.bool).triu(24)
        right = (network(batch.tokens)["ss8"].argmax(-1) == batch.ss8)[batch.ss8 != IGNORE].float().mean().item()
        given = torch.tensor(
            sample_pairs(true_distances(chain.backbone, chain.alignment.sequence), 8, np.full(length // 5, 0.9), rng)
        )
        known = Known(torch.nn.functional.pad(given[:, :2].long(), (1, 0)), given[:, 2:4].float(), given[:, 4].float())
        others = long_range.index_put(tuple(known.places.T[1:]), torch.tensor(False))
        steered = collate([chain.cut(chain.alignment.letters[:1])])._replace(known=known)
        halves = split_chains(collate([deep], columns=length + JUNCTION), 1, rng)
        is_second = (halves.tokens[0, 0] == PAD).cumsum(0) > 0
        tasks = (batch, long_range, 1), (steered, others, 1), (halves, ~is_second[:, None] & is_second, 0.2)
        rows.append([right, *(precision(network, *task) for task in tasks)])
    return 100 * np.mean(rows, 0)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("start")
    parser.add_argument("valid")
    parser.add_argument("train", nargs="+")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--seconds", type=int, default=80)
    parser.add_argument("--only", type=lambda text: text.split(","))
    arguments = parser.parse_args()
    limit_threads(1)
    logging.disable(logging.WARNING)
    train, small = list(read_chains(arguments.train)), read_recipe("joint-small")
    valid = [chain for chain in read_chains([arguments.valid]) if chain.alignment.length <= LONGEST]
    plain = replace(
        small, seconds=arguments.seconds, validate_every=10**6, optimization=replace(small.optimization, rate=0.003)
    )
    print("trial\tQ8\ttop-L\tsteered top-L\tinterface top-L/5")
    for name, recipe in candidates(plain).items():
        if name in (arguments.only or [name]):
            found = []
            for seed in (1, 2):
                folder, start = arguments.output / f"{name} {seed}", weights_file(arguments.start)
                trainer = Trainer(replace(recipe, seed=seed), train, valid[:3], folder, torch.device("cpu"), start)
                trainer.fine_tuning = False  # score what the trial ends with, even if it is worse than its start
                found.append(scores(trainer.run(), valid))
            cells = (f"{mean:.1f} ({gap:.1f})" for mean, gap in zip(np.mean(found, 0), np.ptp(found, 0), strict=True))
            print(name, *cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
