"""Plot what an SS-RSA network has learned of each letter, and print each one's nearest neighbours.

Run: python benchmarks/embeddings.py docs/embeddings.png
"""

import sys

import numpy as np
from matplotlib.figure import Figure

from rawmsa_plugin.msa.tokens import GAP, LETTERS
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.locations import weights_file

KINDS = {"aliphatic": "AILMV", "aromatic": "FWY", "polar": "CHNQST", "acidic": "DE", "basic": "KR", "other": "GP"}


def main() -> None:
    vectors = load_checkpoint(weights_file("ss-rsa-250")).columns.embed.weight.detach().numpy()[:GAP]
    vectors = vectors - vectors.mean(0)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(-unit @ unit.T)[:, 1:4]
    print(
        ", ".join(f"{letter}: {''.join(LETTERS[k] for k in row)}" for letter, row in zip(LETTERS, nearest, strict=True))
    )
    points = unit @ np.linalg.svd(unit)[2][:2].T
    figure = Figure((6.4, 4.6), layout="constrained")
    axes = figure.subplots()
    for point, letter, row in zip(points, LETTERS, nearest, strict=True):
        axes.plot(*np.transpose([point, points[row[0]]]), color="0.75", zorder=0)
        axes.annotate(letter, point, ha="center", va="center", color="white", weight="bold")
    for kind, letters in KINDS.items():
        axes.scatter(*points[[LETTERS.index(letter) for letter in letters]].T, s=220, label=kind)
    axes.set(xlabel="First principal component", ylabel="Second", title="Each letter, joined to its nearest by cosine")
    figure.legend(loc="outside right center", frameon=False, markerscale=0.6)
    figure.savefig(sys.argv[1])


if __name__ == "__main__":
    main()
