"""How far the folder trusts each known restraint, since measurements are sometimes false."""

from dataclasses import replace

import numpy as np

from rawmsa_hooks import DistanceRestraint, Prediction, Restraints
from rawmsa_plugin.measurements.gathering import with_known
from rawmsa_plugin.restraints.belief import RELIABLE, predicted_chances
from rawmsa_plugin.restraints.coarsening import MOST_SURE_BOUND, is_from_a_structure

_BY_ACCIDENT = (6.0, 8.0, 12.0, 20.0), (0.015, 0.03, 0.12, 0.45)  # bounds in A, and the chance that any pair meets them
_LEAST_WEIGHT = 0.02
_FIRMNESS = (0.25, 0.5), (4.0, 1.0)  # by the reliability of the contacts


def trusted(prediction: Prediction, later: Restraints | None) -> Restraints | None:
    """The restraints that steered the prediction and those given `later`, each weighed by its chance of being true."""
    steered, known = prediction.known, with_known(prediction, later).known
    if known is None:
        return None
    has_steered = set(steered.distances) if steered else set()
    chances = predicted_chances(prediction, (each for each in known.distances if not is_from_a_structure(each)))
    reliability = prediction.require_contacts().reliability
    say = min(reliability / RELIABLE, 1)  # an unsure prediction overrules little
    firmness = float(np.interp(reliability, *_FIRMNESS))  # and its many vague potentials must not outvote a few bounds
    weighed = (
        replace(
            each,
            weight=_chance_true(each, chances.get(each), each in has_steered, say),
            stiffness=each.stiffness * (1 if is_from_a_structure(each) else firmness),
        )
        for each in known.distances
    )
    return replace(known, distances=tuple(each for each in weighed if each.weight >= _LEAST_WEIGHT))


def _chance_true(restraint: DistanceRestraint, chance: float | None, has_steered: bool, say: float) -> float:
    if is_from_a_structure(restraint):
        return restraint.weight
    prior = min(restraint.weight, MOST_SURE_BOUND)
    if chance is None:
        return prior
    if has_steered:  # the network has weighed the measurement against all else
        return prior * max(chance, 1 - say)
    by_accident = float(np.interp(restraint.upper, *_BY_ACCIDENT))
    return prior * chance / (prior * chance + (1 - prior) * by_accident)
