"""How well models agree with a prediction."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rawmsa_hooks import DistanceRestraint, Host, InputError, Prediction, Restraints, Selection
from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.scales import Floats, max_area
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.measurements.gathering import Given, with_known
from rawmsa_plugin.restraints.belief import contradicted
from rawmsa_plugin.restraints.placing import distances_in, fitted_distances
from rawmsa_plugin.structures.measuring import has_side_chains, measure
from rawmsa_plugin.structures.reading import Structure, numbered_sequences, read_structures
from rawmsa_plugin.structures.states import UNKNOWN, three_states

TOLERANCE = 0.5
"""How many A a distance may lie outside its bounds and still count as satisfied."""


class Measured(NamedTuple):
    """A restraint, its distance in a model, and how far that lies outside its bounds, in A.

    `is_contradicted` says that the restraint is the user's, and that the prediction finds it unlikely.
    """

    restraint: DistanceRestraint
    distance: float
    violation: float
    is_contradicted: bool = False

    @property
    def is_satisfied(self) -> bool:
        """Whether the violation is within `TOLERANCE`."""
        return self.violation <= TOLERANCE


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """One model or frame against a prediction. None stands for what could not be compared.

    `score` is the satisfied share of all restraints' weight, so a model gains nothing by lacking residues. `distances`
    holds each restraint whose atoms the model has. For a complex, `parts` holds the score of each chain, such as ``A``,
    and of each interface, such as ``A-B``; `interface_score` is that of all interfaces together. `known_score` is
    that of the user's own restraints.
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
    distances: list[Measured] = field(repr=False)
    interface_score: float | None = None
    known_score: float | None = None
    parts: dict[str, float | None] = field(default_factory=dict)


def check(
    prediction: Prediction | None,
    model: PathLike,
    *,
    restraints: Given = None,
    topology: PathLike | None = None,
    chain: str | None = None,
    selection: Selection | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> list[Agreement]:
    """Compare each model of a structure file, or each frame of a trajectory, with a prediction.

    Parameters
    ----------
    prediction
        From any providers; or None, to check against `restraints` alone, which then count as the model does.
    model
        A PDB, mmCIF or GRO file, or a trajectory.
    restraints
        Files of known distances, or `Restraints`, beside those that steered the prediction.
    topology
        For a trajectory, a structure file with the same atoms.
    chain
        The query's chain or segment in the file, or for a complex a list such as ``A,B``. By default, the best match.
    selection, provider, host
        Which contacts become restraints, by which provider of which host.

    Returns
    -------
    list of Agreement
        In the order of the file.

    Examples
    --------
    >>> (crystal,) = check(predict("examples/data/csde.a3m"), "examples/data/5eep.pdb")
    >>> crystal.score > 0.85
    True
    """
    if prediction is None and not restraints:
        raise InputError("a model is checked against a prediction or against restraints, and neither is given")
    prediction = with_known(prediction or bare_target(topology or model, chain), restraints)
    wished = (host or default_host()).restraints(prediction, selection, provider)
    return list(compare(prediction, wished, model, topology, chain))


def bare_target(path: PathLike, chain: str | None) -> Prediction:
    """A prediction without features, for the sequence that a structure has under its own residue numbers."""
    sequences = numbered_sequences(path, chain)
    return Prediction(sequence="".join(sequences), chain_lengths=tuple(map(len, sequences)))


def compare(
    prediction: Prediction, restraints: Restraints, model: PathLike, topology: PathLike | None, chain: str | None
) -> Iterator[Agreement]:
    """`check`, frame by frame and with restraints that are already made."""
    bounded = Restraints(sequence=restraints.sequence, distances=restraints.distances)
    by_part = _by_part(restraints)
    between_chains = [each for name, part in by_part.items() if "-" in name for each in part]
    known = prediction.known.distances if prediction.known else ()
    doubted = contradicted(prediction)
    structures = read_structures(model, prediction.sequence, chain, prediction.chain_lengths, topology)
    for frame, structure in enumerate(structures, 1):
        distances = [
            each._replace(is_contradicted=each.restraint in doubted) if doubted else each
            for each in measure_restraints(bounded, structure)
        ]
        satisfied = [each for each in distances if each.is_satisfied]
        met = {each.restraint for each in satisfied}
        with naming(model):
            ss_agreement, rsa_correlation = _residue_agreement(prediction, structure)
        yield Agreement(
            model=str(model),
            frame=frame,
            score=_score(bounded.distances, met),
            satisfied=len(satisfied),
            violated=len(distances) - len(satisfied),
            absent=len(bounded.distances) - len(distances),
            mean_violation=float(np.mean([each.violation for each in distances])) if distances else None,
            ss_agreement=ss_agreement,
            rsa_correlation=rsa_correlation,
            distances=distances,
            interface_score=_score(between_chains, met),
            known_score=_score(known, met),
            parts={name: _score(part, met) for name, part in by_part.items()},
        )


def _by_part(restraints: Restraints) -> dict[str, list[DistanceRestraint]]:
    """The distance restraints of each chain and of each interface; nothing for a single chain."""
    chains = range(len(restraints.chain_lengths))
    if len(chains) < 2:
        return {}
    parts: dict[tuple[int, ...], list[DistanceRestraint]] = {
        key: [] for size in (1, 2) for key in combinations(chains, size)
    }
    for each in restraints.distances:
        parts[tuple(sorted({restraints.chain_of(each.first), restraints.chain_of(each.second)}))].append(each)
    return {"-".join(map(chain_letter, key)): part for key, part in parts.items()}


def _score(restraints: Sequence[DistanceRestraint], met: Set[DistanceRestraint]) -> float | None:
    total = sum(each.weight for each in restraints)
    return sum(each.weight for each in restraints if each in met) / total if total else None


def measure_restraints(restraints: Restraints, structure: Structure) -> list[Measured]:
    """Measure each distance restraint whose atoms, or their nearest ones towards the backbone, have coordinates."""
    sites = structure.placed_sites()
    present = fitted_distances(restraints, sites)
    distances = distances_in(list(present.values()), sites, structure.coordinates).tolist()
    return [
        Measured(given, distance, max(fitted.lower - distance, distance - fitted.upper, 0.0))
        for (given, fitted), distance in zip(present.items(), distances, strict=True)
    ]


def _residue_agreement(prediction: Prediction, structure: Structure) -> tuple[float | None, float | None]:
    """The share of residues in the predicted state, and the correlation of measured and predicted RSA."""
    if prediction.ss is None and prediction.rsa is None:
        return None, None
    states, areas = measure(structure, len(prediction.sequence))
    measured = np.array(list(three_states(states)))
    known = measured != UNKNOWN
    ss_agreement = rsa_correlation = None
    if prediction.ss and known.any():
        ss_agreement = float((measured == np.array(list(prediction.ss.states)))[known].mean())
    if prediction.rsa and has_side_chains(structure.placed_sites()):
        rsa = (areas / max_area(prediction.sequence)).clip(0, 1)
        rsa_correlation = _correlation(prediction.rsa.rsa[known], rsa[known])
    return ss_agreement, rsa_correlation


def _correlation(first: Floats, second: Floats) -> float | None:
    varied = len(first) > 1 and np.ptp(first) > 0 and np.ptp(second) > 0
    return float(np.corrcoef(first, second)[0, 1]) if varied else None
