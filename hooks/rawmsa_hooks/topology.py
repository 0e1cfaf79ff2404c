"""The grammar of membrane topology, and the likeliest path through it (Viterbi's algorithm)."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.scales import Floats

TOPOLOGY_STATES = "SHBio"
"""Signal peptide, membrane helix, membrane strand, inside and outside."""
SHORTEST = {"S": 10, "H": 12, "B": 5}
"""The fewest residues of a signal peptide, a membrane helix and a membrane strand."""

_FLOOR = 1e-6  # added to each probability, so that a path always exists
_SIDE_WEIGHT = 0.05  # a whole loop errs about its side at once, so its residues are not independent evidence
_NEGLIGIBLE = 0.05


class _Grammar(NamedTuple):
    """Nodes that each emit one of `TOPOLOGY_STATES`, with log weights of 0 where a move is allowed."""

    letters: str
    moves: Floats  # to x from
    starts: Floats
    ends: Floats


@cache
def _grammar() -> _Grammar:
    letters = "ioi"
    inside, outside, periplasm = range(3)  # the last lies between a barrel's signal peptide and its first strand
    moves, starts = [(inside, inside), (outside, outside), (periplasm, periplasm)], [inside, outside]
    segments: list[tuple[str, int | None, int]] = [("S", None, outside)]
    segments += [(kind, side, outside - side) for kind in "HB" for side in (inside, outside)]
    for kind, before, after in segments:
        nodes = range(len(letters), len(letters) + SHORTEST[kind])  # one for each residue; the last may repeat
        letters += kind * len(nodes)
        moves += [*pairwise(nodes), (nodes[-1], nodes[-1]), (nodes[-1], after)]
        if before is None:
            starts.append(nodes[0])
            moves.append((nodes[-1], periplasm))
        else:
            moves.append((before, nodes[0]))
        if (kind, before) == ("B", inside):
            moves.append((periplasm, nodes[0]))
    weights = np.full((len(letters), len(letters)), -np.inf)
    for source, target in moves:
        weights[target, source] = 0
    every_node = np.arange(len(letters))
    start_weights = np.where(np.isin(every_node, starts), 0, -np.inf)
    end_weights = np.where(np.isin(every_node, (inside, outside)), 0, -np.inf)
    return _Grammar(letters, weights, start_weights, end_weights)


def decode_topology(probabilities: Floats) -> str:
    """Return the likeliest states of one chain, from L x 5 probabilities.

    The chain changes sides only by crossing the membrane, and always does so then. A signal peptide starts at the
    first residue, and what follows its cleavage site is outside; but a barrel starts in the periplasm, its inside.
    """
    scores = _log_scores(probabilities)
    if probabilities[:, :3].max() < _NEGLIGIBLE:  # a soluble protein, which needs no search
        return "io"[scores[:, 3:].sum(0).argmax()] * len(scores)
    grammar = _grammar()
    emissions = scores[:, [TOPOLOGY_STATES.index(letter) for letter in grammar.letters]]
    nodes = np.arange(len(grammar.letters))
    best = grammar.starts + emissions[0]
    came_from: list[NDArray[np.intp]] = []
    for emission in emissions[1:]:
        options = grammar.moves + best
        came_from.append(options.argmax(1))
        best = options[nodes, came_from[-1]] + emission
    path = [int((best + grammar.ends).argmax())]
    for sources in reversed(came_from):
        path.append(sources[path[-1]])
    return "".join(grammar.letters[node] for node in reversed(path))


def protein_class(states: str) -> str:
    """DeepTMHMM's name for a protein of these states: GLOB, SP, TM, SP+TM or BETA."""
    if "B" in states:
        return "BETA"
    return "+".join(name for name, state in (("SP", "S"), ("TM", "H")) if state in states) or "GLOB"


def _log_scores(probabilities: Floats) -> Floats:
    """Log probabilities, in which the choice of a side counts for less than that of being outside the membrane."""
    scores = np.log(probabilities.astype(np.float64) + _FLOOR)
    either_side = np.logaddexp(scores[:, 3], scores[:, 4])[:, None]
    scores[:, 3:] = either_side + _SIDE_WEIGHT * (scores[:, 3:] - either_side)
    return scores
