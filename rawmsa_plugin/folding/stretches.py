"""Cut a chain where hardly any restraint spans it.

Domains that nothing ties together cannot share one first model: it would flatten them, and give all the same hand.
"""

import numpy as np

from rawmsa_hooks import Restraints
from rawmsa_plugin.inference.unstructured import stretches

_LEAST_SEPARATION = 12  # residues, for a restraint that says something of a fold
_MOST_SPANNING, _LEAST_WITHIN = 3, 20  # such restraints: across a cut, and on each side of it


def independent_lengths(restraints: Restraints) -> tuple[int, ...]:
    """The lengths of the stretches of one chain that can be folded apart."""
    length = len(restraints.sequence)
    pairs = np.sort(
        np.array([(each.first.residue, each.second.residue) for each in restraints.distances], int).reshape(-1, 2)
    )
    first, last = pairs[pairs[:, 1] - pairs[:, 0] >= _LEAST_SEPARATION].T
    spanning = (np.bincount(first, minlength=length) - np.bincount(last, minlength=length)).cumsum()
    cuts = [0]
    for gap in stretches(spanning <= _MOST_SPANNING, 1):
        fewest = gap.start + np.flatnonzero(spanning[gap] == spanning[gap].min())
        cut = int(fewest[len(fewest) // 2]) + 1
        if min(np.sum((first >= cuts[-1]) & (last < cut)), np.sum(first >= cut)) >= _LEAST_WITHIN:
            cuts.append(cut)
    return tuple(np.diff([*cuts, length]).tolist())
