"""Fold each chain of a dataset, and score the model with TM-align's score (``pip install tmtools``).

Run: python benchmarks/folding.py DATASET.parquet [--truth]
"""

import argparse
import time

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from tmtools import tm_align

from rawmsa_hooks import Contacts, Prediction
from rawmsa_hooks.features import CONTACT_BINS, PAIR_BINS
from rawmsa_plugin import predict
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.devices import limit_threads
from rawmsa_plugin.folding.model import fold
from rawmsa_plugin.tokens import tokenize
from rawmsa_plugin.training.batches import collate
from rawmsa_plugin.training.losses import labels_for


def from_truth(chain: Chain) -> Prediction:
    """The true bins of distances and orientations, each blurred by one bin. No torsions and no secondary structure."""
    labels = labels_for(collate([(chain, slice(None), tokenize(chain.alignment.letters[:1]))]), PAIR_BINS)
    arrays = {}
    for name, bins in PAIR_BINS.items():
        arrays[name] = torch.eye(bins)[labels[name][0].clamp(min=0)].numpy()
        mode = "wrap" if name in ("omega", "theta") else "reflect"
        arrays[name][..., 1:] = gaussian_filter1d(arrays[name][..., 1:], 1, mode=mode)
    contacts = Contacts(contact=arrays["dist"][..., CONTACT_BINS].sum(-1), **arrays)
    return Prediction(sequence=chain.alignment.sequence, contacts=contacts)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("dataset")
    parser.add_argument("--truth", action="store_true", help="fold from the true geometry, to test the folder alone")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    limit_threads(arguments.threads)
    scores = []
    for chain in read_chains([arguments.dataset]):
        prediction = from_truth(chain) if arguments.truth else predict(chain.alignment)
        began = time.perf_counter()
        model = fold(prediction)
        seconds, own = time.perf_counter() - began, model[model.atom_name == "CA"][chain.observed]
        letters = "A" * len(own)  # residues are paired by their number, not by a structural alignment
        native = chain.backbone[chain.observed, 1]
        scores.append(
            tm_align(own.coord.astype(float), native.astype(float), letters, letters, [letters, letters]).tm_norm_chain2
        )
        print(
            f"{chain.id}\t{chain.alignment.length}\tTM {scores[-1]:.3f}\t"
            f"confidence {own.b_factor.mean():.0f}\t{seconds:.1f} s",
            flush=True,
        )
    print(f"mean TM-score {np.mean(scores):.3f}; {np.sum(np.greater(scores, 0.5))} of {len(scores)} above 0.5")


if __name__ == "__main__":
    main()
