"""How far to trust the placing of a model's domains and chains."""

from itertools import combinations

import torch

from rawmsa_hooks import Prediction
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.folding.evidence import chances_right, contact_distances, resistances
from rawmsa_plugin.folding.frames import CA
from rawmsa_plugin.folding.refining import Refinement

_INTERFACE, _LEAST_INTERFACE_PAIRS = 10.0, 20  # A


def aligned_error(atoms: Floats, prediction: Prediction, refinement: Refinement) -> Floats:
    """L x L expected errors in A, for L x slots x 3 atoms."""
    chances = chances_right(prediction.require_contacts(), contact_distances(atoms, prediction.sequence))
    arrays = refinement.lddt, atoms[:, CA], resistances(chances, prediction.chain_lengths)
    lddt, trace, resistance = (torch.from_numpy(each).to(refinement.network.device) for each in arrays)
    with torch.no_grad():
        return (
            refinement.network.aligned_error(lddt, torch.cdist(trace, trace), resistance)
            .fill_diagonal_(0)
            .cpu()
            .numpy()
        )


def interface_confidence(atoms: Floats, prediction: Prediction) -> dict[str, float]:
    """From 0 to 100 for each two chains: the predicted chance that their distances within 10 A are right within 2 A.

    Chains that do not touch get 0.
    """
    spans, confidence = chain_spans(prediction.chain_lengths), {}
    if len(spans) > 1:
        distances = contact_distances(atoms, prediction.sequence)
        chances = chances_right(prediction.require_contacts(), distances)
    for a, b in combinations(range(len(spans)), 2):
        close = chances[spans[a], spans[b]][distances[spans[a], spans[b]] < _INTERFACE]
        name = f"{chain_letter(a)}-{chain_letter(b)}"
        confidence[name] = float(100 * close.sum() / max(len(close), _LEAST_INTERFACE_PAIRS))
    return confidence
