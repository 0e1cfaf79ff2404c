"""Fold each chain of a dataset, and give the model's TM-score (``pip install tmtools``).

Two scores are given: TM-align's, which pairs residues as fits best, and the stricter one that pairs them by number.

Run: python benchmarks/folding.py DATASET.parquet [--truth]
"""

import argparse
import time

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from tmtools import tm_align

from rawmsa_hooks import Contacts, Prediction
from rawmsa_hooks.scales import CONTACT_BINS, PAIR_BINS
from rawmsa_plugin import predict
from rawmsa_plugin._util.devices import limit_threads
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.folding.model import fold
from rawmsa_plugin.training.batches import collate
from rawmsa_plugin.training.losses import labels_for


def from_truth(chain: Chain) -> Prediction:
    """The true bins of distances and orientations, each blurred by one bin. No torsions and no secondary structure."""
    labels = labels_for(collate([chain]), PAIR_BINS)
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
        traces = own.coord.astype(float), chain.backbone[chain.observed, 1].astype(float)
        letters = ["A" * len(own)] * 2
        scores.append([tm_align(*traces, *letters, pairing).tm_norm_chain2 for pairing in (None, letters)])
        shown = "TM-align {:.3f}\tby residue {:.3f}".format(*scores[-1])
        print(
            f"{chain.id}\t{chain.alignment.length}\t{shown}\tconfidence {own.b_factor.mean():.0f}\t{seconds:.1f} s",
            flush=True,
        )
    for name, column in zip(("TM-align", "by residue"), np.transpose(scores), strict=True):
        print(f"{name}: mean {column.mean():.3f}; {np.sum(column > 0.5)} of {len(column)} above 0.5")


if __name__ == "__main__":
    main()
