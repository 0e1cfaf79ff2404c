"""Cut chains of a batch in two and join the halves as a complex, so that the network meets interfaces in training."""

import numpy as np
import torch

from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.training.batches import IGNORE, Batch

JUNCTION = 16
"""Columns of padding between the two chains. No convolution reaches across so many."""
_SHORTEST_CHAIN, _MOST_DROPPED = 12, 8  # residues; dropping some keeps the two cut ends from always touching
_PADDING = {
    "tokens": PAD,
    "backbone": torch.nan,
    "ss8": IGNORE,
    "rsa": 0,
    "added": False,
    "disorder": IGNORE,
    "topology": IGNORE,
}


def split_chains(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    """Split this share of the chains, in place. A chain that fills its columns loses residues to the junction."""
    columns = batch.tokens.shape[2]
    for chain, length in enumerate((batch.tokens[:, 0] != PAD).sum(1).tolist()):
        dropped = max(int(rng.integers(_MOST_DROPPED + 1)), length + JUNCTION - columns)
        if rng.random() >= share or length - dropped <= 2 * _SHORTEST_CHAIN:
            continue
        cut = int(rng.integers(_SHORTEST_CHAIN, length - dropped - _SHORTEST_CHAIN))
        first, second = [np.arange(cut), np.arange(cut + dropped, length)][:: rng.choice([1, -1])]
        sources = torch.from_numpy(np.r_[first, second])
        places = torch.from_numpy(np.r_[: len(first), len(first) + JUNCTION : len(sources) + JUNCTION])
        for name, padding in _PADDING.items():
            values = batch.tokens[chain].T if name == "tokens" else getattr(batch, name)[chain]
            kept = values[sources]
            values.fill_(padding)[places] = kept
        if batch.known is not None:
            own, new_place = (
                batch.known.places[:, 0] == chain,
                torch.full((columns,), -1).index_put_((sources,), places),
            )
            residues = new_place[batch.known.places[own, 1:]]
            batch.known.places[own, 1:] = residues.clamp(min=0)
            batch.known.confidence[own] *= (residues >= 0).all(1)
    return batch
