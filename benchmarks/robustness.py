"""Score a provider on held-out chains that are made to look like what users bring. Only the original residues count.

Run: python benchmarks/robustness.py VALID.parquet [--model joint-quick] [--longest 125]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from rawmsa_hooks import Alignment, Prediction
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.evaluation.evaluating import score_chain
from rawmsa_plugin.evaluation.summary import summarise
from rawmsa_plugin.predicting.predictor import Choices, Predictor
from rawmsa_plugin.structures.states import UNKNOWN

RNG = np.random.default_rng(0)
TAG = np.frombuffer(b"MGSSHHHHHHSSGLVPRGSH", np.uint8)
SIGNAL = np.frombuffer(b"MKKTAIAIAVALAGFATVAQA", np.uint8)  # of OmpA
LINKER = np.frombuffer(b"GGGGS" * 4, np.uint8)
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


def uncovered(letters: np.ndarray) -> np.ndarray:
    """No hit reaches the last 15 residues, which are ordered all the same."""
    letters = letters.copy()
    letters[1:, -15:] = GAP
    return letters


def in_query(stretch: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """Columns that only the query has."""
    return np.vstack([stretch, np.full((len(letters) - 1, len(stretch)), GAP, np.uint8)])


def tail(letters: np.ndarray) -> np.ndarray:
    """Thirty disordered residues, of which 60% of the rows have their own version."""
    tails = RNG.choice(DISORDERED, (len(letters), 30))
    tails = np.where(RNG.random(tails.shape) < 0.6 * (letters == letters[0]).mean(1, keepdims=True), tails[0], tails)
    reach = RNG.integers(5, 31, (len(letters), 1)) * (RNG.random((len(letters), 1)) < 0.6)
    reach[0] = 30
    tails[np.arange(30) >= reach] = GAP
    return tails


def tail_without_hits(letters: np.ndarray) -> np.ndarray:
    return in_query(tail(letters)[0], letters)


def extended(chains: Sequence[Chain], leader: np.ndarray, *tails: Callable[[np.ndarray], np.ndarray]) -> Case:
    for chain in chains:
        letters = chain.alignment.letters
        ends = [make(letters) for make in tails]
        alignment = Alignment(letters=np.hstack([in_query(leader, letters), letters, *ends]))
        yield alignment, [placed(chain, alignment, len(leader))]


def joined(chains: Sequence[Chain], count: int, linker: np.ndarray = LINKER[:0]) -> Case:
    """Several chains as one query, with each row a hit to one of them."""
    for first in range(0, len(chains), count):
        group = chains[first : first + count]
        query = np.concatenate([part for chain in group for part in (linker, chain.alignment.letters[0])][1:])
        starts = np.cumsum([0, *(chain.alignment.length + len(linker) for chain in group)])
        hits = (
            np.pad(chain.alignment.letters[1:], ((0, 0), (start, len(query) - stop)), constant_values=GAP)
            for chain, start, stop in zip(group, starts, starts[1:] - len(linker), strict=False)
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


def describe_added(prediction: Prediction, added: np.ndarray) -> list[float]:
    """Of the added residues: the shares that are coil and exposed, and their contacts of 0.7 or more."""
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
        "end-without-hits": with_rows(chains, uncovered),
        "tag-and-tail": extended(chains, TAG, tail),
        "tail-without-hits": extended(chains, TAG[:0], tail_without_hits),
        "signal-peptide": extended(chains, SIGNAL),
        "2-linked": joined(chains, 2, LINKER),
        "2-joined": joined(chains, 2),
        "2-fused": fused(chains),
        "12-joined": joined(chains, 12),
    }
    predictor = Predictor(Choices(model=arguments.model))
    for name in arguments.cases or cases:
        scored, added = [], []
        for alignment, labelled in cases[name]:
            prediction = predictor.predict_chain([alignment], predictor.settings)
            scored += [score_chain(prediction, chain) for chain in labelled]
            if name in ("tag-and-tail", "tail-without-hits", "signal-peptide", "2-linked"):
                added.append(describe_added(prediction, ~np.any([chain.observed for chain in labelled], 0)))
        scores = summarise(scored)["all"]["scores"]
        shown = [f"{key} {scores[key]['mean']:.1f}" for key in ("Q3", "RSA4", "long_L") if key in scores]
        shown += ["added: coil {:.2f}, exposed {:.2f}, contacts {:.1f}".format(*np.mean(added, 0))] if added else []
        print(f"{name} ({len(scored)} chains):", *shown, sep="  ", flush=True)


if __name__ == "__main__":
    main()
