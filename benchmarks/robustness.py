"""Score a provider on held-out chains that are made to look like what users bring. Only the original residues count.

Run: python benchmarks/robustness.py VALID.parquet [--model joint-quick] [--longest 125]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rawmsa_hooks import Alignment, Host, Prediction, Settings
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.datasets.chains import UNKNOWN, Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.devices import limit_threads
from rawmsa_plugin.evaluation.evaluating import score_chain
from rawmsa_plugin.evaluation.summary import summarise
from rawmsa_plugin.predicting import follow_plan, make_plan

RNG = np.random.default_rng(0)
TAG = np.frombuffer(b"MGSSHHHHHHSSGLVPRGSH", np.uint8)
DISORDERED = np.frombuffer(b"SSSSSSPPPPPEEEEEGGGGAAAAKKKKDDDTTTQQQRRRLLNNVVHIMFY", np.uint8)
Case = Iterator[tuple[Alignment, list[Chain]]]  # an alignment, and the labels of each original chain in it


def placed(chain: Chain, alignment: Alignment, start: int) -> Chain:
    """The chain's labels at `start` of a longer query, with the rest unknown."""
    pad = (start, alignment.length - start - chain.alignment.length)
    return replace(
        chain,
        alignment=alignment,
        ss8=UNKNOWN * pad[0] + chain.ss8 + UNKNOWN * pad[1],
        asa=np.pad(chain.asa, pad),
        backbone=np.pad(chain.backbone, (pad, (0, 0), (0, 0)), constant_values=np.nan),
    )


def with_rows(chains: Sequence[Chain], change: Callable[[np.ndarray], np.ndarray]) -> Case:
    for chain in chains:
        yield Alignment(letters=change(chain.alignment.letters)), [chain]


def near_copies(letters: np.ndarray) -> np.ndarray:
    copies = letters[RNG.integers(min(len(letters), 10), size=30_000 - len(letters))]
    changed = (RNG.random(copies.shape) < 0.03) & (copies != GAP)
    return np.vstack([letters, np.where(changed, RNG.choice(letters[0], copies.shape), copies)])


def fragments(letters: np.ndarray) -> np.ndarray:
    pieces, length = letters[RNG.integers(len(letters), size=4 * len(letters))], letters.shape[1]
    sizes = RNG.integers(length // 8, length // 3, (len(pieces), 1))
    place = np.arange(length) - RNG.integers(0, length - sizes)
    return np.vstack([letters, np.where((place >= 0) & (place < sizes), pieces, GAP).astype(np.uint8)])


def unrelated(letters: np.ndarray, chains: Sequence[Chain]) -> np.ndarray:
    other = next(each.alignment.letters for each in RNG.permutation(chains) if each.alignment.letters is not letters)
    return np.vstack(
        [letters, other[np.arange(len(letters)) % len(other)][:, np.arange(letters.shape[1]) % other.shape[1]]]
    )


def tagged(chains: Sequence[Chain]) -> Case:
    """A His-tag before the query, and a tail of 30 after it, of which 60% of the rows have their own version."""
    for chain in chains:
        letters = chain.alignment.letters
        tag, tails = np.full((len(letters), len(TAG)), GAP, np.uint8), RNG.choice(DISORDERED, (len(letters), 30))
        tails = np.where(
            RNG.random(tails.shape) < 0.6 * (letters == letters[0]).mean(1, keepdims=True), tails[0], tails
        )
        reach = RNG.integers(5, 31, (len(letters), 1)) * (RNG.random((len(letters), 1)) < 0.6)
        tag[0], reach[0] = TAG, 30
        tails[np.arange(30) >= reach] = GAP
        alignment = Alignment(letters=np.hstack([tag, letters, tails]))
        yield alignment, [placed(chain, alignment, len(TAG))]


def joined(chains: Sequence[Chain], count: int) -> Case:
    """Several chains as one query, with each row a hit to one of them."""
    for first in range(0, len(chains), count):
        group = chains[first : first + count]
        query = np.concatenate([chain.alignment.letters[0] for chain in group])
        starts = np.cumsum([0, *(chain.alignment.length for chain in group)])
        hits = (
            np.pad(chain.alignment.letters[1:], ((0, 0), (start, len(query) - stop)), constant_values=GAP)
            for chain, start, stop in zip(group, starts, starts[1:], strict=False)
        )
        alignment = Alignment(letters=np.vstack([query, *hits]))
        yield alignment, [placed(chain, alignment, start) for chain, start in zip(group, starts, strict=False)]


def fused(chains: Sequence[Chain]) -> Case:
    """Two chains side by side in every row, so that one pass must take the whole length."""
    for pair in zip(chains[::2], chains[1::2], strict=True):
        rows = np.arange(max(chain.alignment.depth for chain in pair))
        alignment = Alignment(
            letters=np.hstack([chain.alignment.letters[rows % chain.alignment.depth] for chain in pair])
        )
        yield alignment, [placed(pair[0], alignment, 0), placed(pair[1], alignment, pair[0].alignment.length)]


def describe_added(prediction: Prediction) -> list[float]:
    """Of the tag and the tail: the shares that are coil and exposed, and their contacts of 0.7 or more."""
    added = np.r_[: len(TAG), -30:0]
    contacts = 0 if prediction.contacts is None else np.triu(prediction.contacts.contact >= 0.7, 6)
    count = 0 if prediction.contacts is None else (contacts | contacts.T)[added].sum()
    return [np.mean(prediction.ss.ss3[added].argmax(1) == 2), np.mean(prediction.rsa.rsa[added] > 0.25), count]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    parser.add_argument("--model", default="joint")
    parser.add_argument("--shortest", type=int, default=1)
    parser.add_argument("--longest", type=int, default=10_000)
    parser.add_argument("--cases", nargs="+")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    lengths = range(arguments.shortest, arguments.longest + 1)
    chains = [chain for chain in read_chains([arguments.dataset]) if chain.alignment.length in lengths]
    chains = chains[: len(chains) // 2 * 2]  # so that every case, the paired ones too, scores the same chains
    cases = {
        "unchanged": with_rows(chains, lambda letters: letters),
        "one-sequence": with_rows(chains, lambda letters: letters[:1]),
        "half-unrelated": with_rows(chains, lambda letters: unrelated(letters, chains)),
        "mostly-fragments": with_rows(chains, fragments),
        "30000-near-copies": with_rows(chains, near_copies),
        "tag-and-tail": tagged(chains),
        "2-joined": joined(chains, 2),
        "2-fused": fused(chains),
        "12-joined": joined(chains, 12),
    }
    host = Host()
    for name in arguments.cases or cases:
        scored, added = [], []
        for alignment, labelled in cases[name]:
            prediction = follow_plan(host, make_plan(host, None, arguments.model), [alignment], Settings())
            scored += [score_chain(prediction, chain) for chain in labelled]
            added += [describe_added(prediction)] if name == "tag-and-tail" else []
        scores = summarise(scored)["all"]["scores"]
        shown = [f"{key} {scores[key]['mean']:.1f}" for key in ("Q3", "RSA4", "long_L") if key in scores]
        shown += ["added: coil {:.2f}, exposed {:.2f}, contacts {:.1f}".format(*np.mean(added, 0))] if added else []
        print(f"{name} ({len(scored)} chains):", *shown, sep="  ", flush=True)


if __name__ == "__main__":
    main()
