"""How well models agree with a prediction."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rawmsa_hooks import DistanceRestraint, InputError, Prediction, Restraints, Site
from rawmsa_hooks.scales import Floats, max_area
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.datasets.chains import UNKNOWN
from rawmsa_plugin.evaluation.scores import correlation, three_states
from rawmsa_plugin.restraints.placing import restrict
from rawmsa_plugin.structures.files import read_structure
from rawmsa_plugin.structures.measuring import has_side_chains, measure, read_trajectory

TOLERANCE = 0.5
"""How many A a distance may lie outside its bounds and still count as satisfied."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """One model or frame against a prediction. None stands for what could not be compared.

    `score` is the satisfied share of all restraints' weight, so a model gains nothing by lacking residues. `distances`
    holds each restraint whose atoms the model has, with its distance and its violation in A.
    """

    model: str
    frame: int
    score: float | None
    satisfied: int
    violated: int
    absent: int
    mean_violation: float | None
    ss_agreement: float | None
    rsa_correlation: float | None
    distances: list[tuple[DistanceRestraint, float, float]]


def check(
    prediction: Prediction,
    restraints: Restraints,
    path: PathLike,
    topology: PathLike | None = None,
    chain: str | None = None,
) -> Iterator[Agreement]:
    """Compare each model of a structure file, or with a `topology` each frame of a trajectory."""
    structure = read_structure(topology or path, prediction.sequence, chain)
    parts: Iterable[Floats] = (
        read_trajectory(path, structure.models.array_length()) if topology else [structure.models.coord]
    )
    sites, number = structure.sites, 0
    present = restrict(restraints, sites).distances
    pairs = np.array(
        [[sites[atom.residue].atoms[atom.name] for atom in (each.first, each.second)] for each in present], int
    ).reshape(-1, 2)
    lower, upper, weight = np.array([(each.lower, each.upper, each.weight) for each in present]).reshape(-1, 3).T
    total = sum(each.weight for each in restraints.distances)
    for frames in parts:
        try:
            states, areas = measure(frames, sites, len(prediction.sequence))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        for frame, frame_states, frame_areas in zip(frames, states, areas, strict=True):
            distance = np.linalg.norm(frame[pairs[:, 0]] - frame[pairs[:, 1]], axis=1)
            violation = np.abs(distance - distance.clip(lower, upper))
            met, number = violation <= TOLERANCE, number + 1
            yield Agreement(
                model=str(path),
                frame=number,
                score=float(weight[met].sum() / total) if total else None,
                satisfied=int(met.sum()),
                violated=int((~met).sum()),
                absent=len(restraints.distances) - len(present),
                mean_violation=float(violation.mean()) if present else None,
                ss_agreement=_ss_agreement(prediction, "".join(frame_states)),
                rsa_correlation=_rsa_correlation(prediction, frame_areas, frame_states != UNKNOWN, sites),
                distances=list(zip(present, distance.tolist(), violation.tolist(), strict=True)),
            )


def _ss_agreement(prediction: Prediction, states: str) -> float | None:
    if prediction.ss is None:
        return None
    same = [a == b for a, b in zip(prediction.ss.states, three_states(states), strict=True) if b != UNKNOWN]
    return float(np.mean(same)) if same else None


def _rsa_correlation(
    prediction: Prediction, areas: Floats, known: np.ndarray, sites: Mapping[int, Site]
) -> float | None:
    if prediction.rsa is None or not has_side_chains(sites):
        return None
    found = correlation(prediction.rsa.rsa[known], (areas / max_area(prediction.sequence)).clip(0, 1)[known])
    return None if np.isnan(found) else found
