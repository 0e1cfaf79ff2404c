"""The scores of one prediction against what is known of its chain."""

import re

import numpy as np

from rawmsa_hooks import Accessibility, Contacts, Prediction, SecondaryStructure
from rawmsa_hooks.scales import CONTACT_DISTANCE, LONG_RANGE, RSA4_EDGES
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.evaluation.regions import score_disorder, score_topology
from rawmsa_plugin.evaluation.sums import Scores, moments_of
from rawmsa_plugin.structures.geometry import true_distances
from rawmsa_plugin.structures.states import UNKNOWN, three_states

RANGES = {"short": (6, 12), "medium": (12, LONG_RANGE), "long": (LONG_RANGE, np.inf)}
TOPS = {"L5": 5, "L2": 2, "L": 1}


def segment_overlap(true: str, predicted: str) -> tuple[float, float]:
    """The numerator and denominator of SOV (Zemla et al., 1999). Unknown residues end segments."""
    predicted = "".join(UNKNOWN if a == UNKNOWN else b for a, b in zip(true, predicted, strict=True))
    total = norm = 0.0
    for state in "HEC":
        guesses = [match.span() for match in re.finditer(f"{state}+", predicted)]
        for start, stop in (match.span() for match in re.finditer(f"{state}+", true)):
            partners = [(a, b) for a, b in guesses if a < stop and start < b]
            norm += (stop - start) * max(len(partners), 1)
            for a, b in partners:
                shared, extent = min(stop, b) - max(start, a), max(stop, b) - min(start, a)
                allowance = min(extent - shared, shared, (stop - start) // 2, (b - a) // 2)
                total += (stop - start) * (shared + allowance) / extent
    return total, norm


def score(prediction: Prediction, chain: Chain) -> Scores:
    """Score each feature that the prediction has, on the residues with labels."""
    scores = Scores()
    if prediction.disorder and chain.disorder:
        score_disorder(scores, prediction.disorder, chain.disorder)
    if prediction.topology and chain.topology:
        score_topology(scores, prediction.topology, chain.topology)
    if not chain.observed.any():
        return scores
    if prediction.ss:
        _score_ss(scores, prediction.ss, chain)
    if prediction.rsa:
        _score_rsa(scores, prediction.rsa, chain)
    if prediction.contacts:
        _score_contacts(scores, prediction.contacts, chain)
    return scores


def _score_ss(scores: Scores, ss: SecondaryStructure, chain: Chain) -> None:
    def hits(true: str, predicted: str) -> np.ndarray:
        return (np.array(list(true)) == np.array(list(predicted)))[chain.observed]

    true = three_states(chain.ss8)
    scores.count("Q3", right := hits(true, ss.states))
    scores.calibrate("SS3", ss.residue_reliability[chain.observed], right)
    if ss.states8:
        scores.count("Q8", hits(chain.ss8, ss.states8))
    scores.shares["SOV"] = segment_overlap(true, ss.states)


def _score_rsa(scores: Scores, rsa: Accessibility, chain: Chain) -> None:
    known = chain.observed
    edges = np.array(RSA4_EDGES, np.float32)
    true = np.searchsorted(edges, chain.rsa[known])
    classes = np.eye(4)[np.searchsorted(edges, rsa.rsa[known])] if rsa.rsa4 is None else rsa.rsa4[known]
    scores.count("RSA4", right := classes.argmax(1) == true)
    scores.count("RSA2", (classes[:, 2:].sum(1) > 0.5) == (true >= 2))
    if rsa.rsa4 is not None:
        scores.calibrate("RSA4", classes.max(1), right)
    scores.moments = moments_of(rsa.rsa[known], chain.rsa[known])


def _score_contacts(scores: Scores, contacts: Contacts, chain: Chain) -> None:
    i, j, probability = contacts.ranked()
    distance = true_distances(chain.backbone, chain.alignment.sequence)[i, j]
    for name, (least, most) in RANGES.items():
        within = np.isfinite(distance) & (j - i >= least) & (j - i < most)
        hits = distance[within] < CONTACT_DISTANCE
        for top, divisor in TOPS.items() if hits.any() else ():  # a mean over proteins that have such contacts
            scores.shares[f"{name}_{top}"] = float(hits[: max(chain.observed.sum() // divisor, 1)].mean()), 1
        if name == "long":
            scores.calibrate("long_contacts", probability[within], hits)
