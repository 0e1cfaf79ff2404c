"""Turn what the user knows, and another provider's contacts, into the pairs that steer the network."""

from typing import NamedTuple

import numpy as np
import torch

from rawmsa_hooks import Contacts, Restraints, Settings
from rawmsa_hooks.scales import CONTACT_DISTANCE, Floats
from rawmsa_plugin.networks.joint.steering import Known
from rawmsa_plugin.restraints.coarsening import MOST_SURE_BOUND, cb_bounds, is_from_a_structure

_LEAST_SEPARATION, _LEAST_HINT_SEPARATION, _LEAST_HINT = 2, 6, 0.1
_HINTS_HALVED_AT = 30  # the effective depth at which hints count half
_OVERCONFIDENCE, _MANY_HINTS = 0.18, 0.2  # reached where the hints' probabilities add up to this share of the length
_TIES_DOWN, _TIED_RESIDUES = 15.0, 4  # a bound up to so many A orders this many residues on each side of its ends
Rows = dict[tuple[int, int], tuple[float, float, float]]


class Guidance(NamedTuple):
    """The measured pairs, and the hinted ones, which fade as the alignment deepens."""

    measured: Known
    hinted: Known

    @classmethod
    def of(cls, settings: Settings, device: torch.device) -> "Guidance":
        """Read both from the settings."""
        measured = _measured(settings.known) if settings.known else {}
        hinted = {pair: row for pair, row in _hinted(settings.hints).items() if pair not in measured}
        return cls(_as_known(measured).to(device), _as_known(hinted).to(device))

    def within(self, span: slice) -> "Guidance":
        """The pairs among these residues."""
        return Guidance(self.measured.within(span), self.hinted.within(span))

    def at_depth(self, depth: float) -> Known:
        """All pairs, for an alignment of this effective depth."""
        faded = self.hinted._replace(confidence=self.hinted.confidence * _strength_of_hints(depth))
        return Known(*(torch.cat(parts) for parts in zip(self.measured, faded, strict=True)))

    def overconfidence(self, depth: float, length: int) -> float:
        """The share by which hints inflate long-range probabilities. Their errors agree, and so look like evidence."""
        amount = min(self.hinted.confidence.sum().item() / (_MANY_HINTS * length), 1)
        return _OVERCONFIDENCE * amount * _strength_of_hints(depth) ** 2

    def without_tied_residues(self, unstructured: Floats) -> Floats:
        """A residue with a short measured distance has a place, whatever its sequence suggests."""
        tied = self.measured.places[self.measured.bounds[:, 1] <= _TIES_DOWN, 1:].unique().tolist()
        unstructured = unstructured.copy()
        for residue in tied:
            unstructured[max(residue - _TIED_RESIDUES, 0) : residue + _TIED_RESIDUES + 1] = 0
        return unstructured


def _strength_of_hints(depth: float) -> float:
    return 1 / (1 + (depth - 1) / _HINTS_HALVED_AT)


def _measured(known: Restraints) -> Rows:
    """The tightest bounds on each pair. The pairs of an ambiguous restraint share its confidence."""
    rows: Rows = {}
    for each in known.distances:
        bounds = cb_bounds(each, known.sequence)
        confidence = (each.weight if is_from_a_structure(each) else min(each.weight, MOST_SURE_BOUND)) / len(bounds)
        for (i, j), (lower, upper) in bounds.items():
            is_apart = j - i >= _LEAST_SEPARATION or known.chain_of(each.first) != known.chain_of(each.second)
            if is_apart and ((i, j) not in rows or (-confidence, upper) < (-rows[i, j][2], rows[i, j][1])):
                rows[i, j] = lower, upper, confidence
    return rows


def _hinted(hints: Contacts | None) -> Rows:
    if hints is None:
        return {}
    pairs = zip(*(each.tolist() for each in hints.ranked(_LEAST_HINT_SEPARATION, _LEAST_HINT)), strict=True)
    return {(i, j): (0, CONTACT_DISTANCE, probability) for i, j, probability in pairs}


def _as_known(rows: Rows) -> Known:
    table = torch.from_numpy(np.array([(0, *pair, *row) for pair, row in rows.items()], np.float32).reshape(-1, 6))
    return Known(table[:, :3].long(), table[:, 3:5], table[:, 5])
