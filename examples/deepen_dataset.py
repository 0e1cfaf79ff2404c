"""Make more training alignments from profiles of a deeper search, such as HHblits's.

Run: python examples/deepen_dataset.py PROFILES.npz DEEPER.parquet DATASET.parquet...

PROFILES.npz has L x 20 frequencies under each chain's id, with the letters in alphabetical order. Only chains of the
split `train` are used. The new rows have no covariation, so they suit the recipe `joint-scout`, and no pair stage.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains, write_chains

LETTERS = np.frombuffer(b"ACDEFGHIKLMNPQRSTVWY", np.uint8)


def normalised(counts: np.ndarray) -> np.ndarray:
    counts = counts.astype(float) + 1e-6
    return counts / counts.sum(1, keepdims=True)


def diversity(profile: np.ndarray) -> float:
    """How many letters a column has, in effect."""
    return float(np.exp(-(profile * np.log(profile)).sum(1).mean()))


def deepened(chains: Iterable[Chain], profiles: Mapping[str, np.ndarray]) -> Iterator[Chain]:
    """Where the profile knows more than the rows, redraw first all of their residues from it, and then some."""
    rng = np.random.default_rng(0)
    for chain in (each for each in chains if each.id in profiles):
        letters, profile = chain.alignment.letters, normalised(profiles[chain.id])
        variety = diversity(profile)
        if variety < diversity(normalised((letters[..., None] == LETTERS).sum(0))) + 0.5:
            continue
        depth = int(np.clip(2 ** (0.95 * variety), 4, 256))
        for name, share in (("drawn", 1), ("mixed", rng.uniform(0.2, 0.8))):
            rows = letters[rng.integers(len(letters), size=depth)]
            drawn = LETTERS[(rng.random((*rows.shape, 1)) > profile.cumsum(1)[:, :-1]).sum(-1)]
            rows = np.where((rng.random(rows.shape) < share) & (rows != GAP), drawn, rows)
            yield replace(chain.cut(np.vstack([letters[:1], rows])), id=f"{chain.id}.{name}")


if __name__ == "__main__":
    profiles_file, output, *datasets = sys.argv[1:]
    write_chains(deepened(read_chains(datasets, ["train"]), np.load(profiles_file)), output)
