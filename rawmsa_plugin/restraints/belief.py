"""How far a prediction believes the restraints that a user gave."""

from collections.abc import Iterable

import numpy as np

from rawmsa_hooks import Contacts, DistanceRestraint, Prediction
from rawmsa_hooks.chains import chain_of
from rawmsa_hooks.scales import CONTACT_DISTANCE, DISTANCE_EDGES
from rawmsa_plugin.restraints.coarsening import cb_bounds

_SLACK = 0.5  # A
_UNLIKELY = 0.1
RELIABLE = 0.3
"""Under this reliability of its contacts, a prediction is too unsure to speak against a measurement."""


def predicted_chances(
    prediction: Prediction, restraints: Iterable[DistanceRestraint]
) -> dict[DistanceRestraint, float]:
    """The chance that the prediction gives to each restraint's upper bound, where it can tell.

    It cannot beyond the 20 A at which distributions end, nor between chains for which it finds no interface.
    """
    contacts, chances = prediction.require_contacts(), {}
    unknown = {each.chains for each in prediction.interfaces if not each.confident_contacts}
    chains = chain_of(prediction.chain_lengths, np.arange(len(prediction.sequence))).tolist()
    reach = CONTACT_DISTANCE if contacts.dist is None else DISTANCE_EDGES[-1] - _SLACK
    for each in restraints:
        uppers = {pair: upper for pair, (_, upper) in cb_bounds(each, prediction.sequence).items()}
        if all(i != j and upper <= reach and (chains[i], chains[j]) not in unknown for (i, j), upper in uppers.items()):
            chances[each] = max(_chance_within(contacts, *pair, upper) for pair, upper in uppers.items())
    return chances


def _chance_within(contacts: Contacts, i: int, j: int, upper: float) -> float:
    if contacts.dist is None:
        return float(contacts.contact[i, j])
    below = np.concatenate([np.zeros(1), contacts.dist[i, j, 1:].cumsum()])
    return min(float(np.interp(upper + _SLACK, DISTANCE_EDGES, below)), 1)


def contradicted(prediction: Prediction) -> set[DistanceRestraint]:
    """The known distances that the prediction finds unlikely. One that is unsure of the whole fold contradicts none."""
    if not (prediction.known and prediction.contacts) or prediction.contacts.reliability < RELIABLE:
        return set()
    chances = predicted_chances(prediction, prediction.known.distances)
    return {each for each, chance in chances.items() if chance < _UNLIKELY}
