"""Scores of disorder as CAID gives them, and of topology as TMbed's authors do (Bernhofer and Rost, 2022)."""

import re

import numpy as np

from rawmsa_hooks import Disorder, Topology
from rawmsa_hooks.topology import TOPOLOGY_STATES
from rawmsa_plugin.datasets.chains import DISORDER_STATES, classes_of
from rawmsa_plugin.evaluation.sums import Scores, ranking_of
from rawmsa_plugin.structures.states import UNKNOWN

_END_TOLERANCE = 5  # residues


def score_disorder(scores: Scores, disorder: Disorder, labels: str) -> None:
    """Add the labelled residues of one protein."""
    classes = classes_of(labels, DISORDER_STATES)
    probability, is_disordered = disorder.disorder[classes >= 0], classes[classes >= 0] == 1
    scores.ranking = ranking_of(probability, is_disordered)
    scores.calibrate("disorder", probability, is_disordered)


def score_topology(scores: Scores, topology: Topology, labels: str) -> None:
    """Add one protein. Segments are scored in proteins that have any of their kind, and signal peptides by protein."""
    states, classes = topology.states, classes_of(labels, TOPOLOGY_STATES)
    known = classes >= 0
    scores.calibrate("topology", topology.topology[known].max(1), topology.topology[known].argmax(1) == classes[known])
    for kind, state in (("helix", "H"), ("strand", "B")):
        if state in labels:
            true = _segments(labels, state)
            judged = [span for span in _segments(states, state) if 2 * known[slice(*span)].sum() >= span[1] - span[0]]
            scores.shares[f"{kind}_recall"] = sum(_has_match(span, judged) for span in true), len(true)
            scores.shares[f"{kind}_precision"] = sum(_has_match(span, true) for span in judged), len(judged)
    if "H" in labels or "B" in labels:
        sides = classes_of(labels, "io")
        scores.count(
            "membrane_sides", (classes_of(states, "io") == sides)[(sides >= 0) & (classes_of(states, "io") >= 0)]
        )
    else:
        scores.count("soluble_without_segments", np.array(["H" not in states and "B" not in states]))
    if labels[0] != UNKNOWN:
        has_signal, is_predicted = "S" in labels, "S" in states
        scores.shares["signal_recall"] = has_signal and is_predicted, has_signal
        scores.shares["signal_precision"] = has_signal and is_predicted, is_predicted
        if has_signal and is_predicted:
            scores.count("cleavage_within_3", np.array([abs(labels.count("S") - states.count("S")) <= 3]))


def _segments(states: str, state: str) -> list[tuple[int, int]]:
    return [run.span() for run in re.finditer(f"{state}+", states)]


def _has_match(span: tuple[int, int], others: list[tuple[int, int]]) -> bool:
    return any(
        abs(span[0] - start) <= _END_TOLERANCE and abs(span[1] - stop) <= _END_TOLERANCE for start, stop in others
    )
