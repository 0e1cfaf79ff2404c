"""Bounded distance restraints."""

import numpy as np

from rawmsa_hooks import Contacts, DistanceRestraint, Selection
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_hooks.scales import CONTACT_BINS, CONTACT_DISTANCE, DISTANCE_EDGES
from rawmsa_plugin.restraints.selection import contact_atom, select

CLOSEST = 3.5
_TAIL = 0.005


def distance_restraints(sequence: str, contacts: Contacts, selection: Selection) -> tuple[DistanceRestraint, ...]:
    """One restraint a chosen contact: 3.5 to 8 A, with the upper bound drawn in as far as a distribution allows."""
    i, j, probability = select(contacts, selection)
    upper = np.full(len(i), CONTACT_DISTANCE)
    if contacts.dist is not None:
        below = contacts.dist[i, j, CONTACT_BINS].cumsum(1)
        upper = DISTANCE_EDGES[1 + (below < (1 - _TAIL) * below[:, -1:]).sum(1)].clip(CLOSEST + 1)
    return tuple(
        DistanceRestraint(
            first=contact_atom(sequence, first),
            second=contact_atom(sequence, second),
            lower=CLOSEST,
            upper=bound,
            weight=weight,
            source=PREDICTED,
        )
        for first, second, bound, weight in zip(
            i.tolist(), j.tolist(), upper.tolist(), probability.clip(max=1).tolist(), strict=True
        )
    )
