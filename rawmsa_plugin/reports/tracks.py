"""The rows of values along the chain that a page draws, and by which it can colour the model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rawmsa_hooks.scales import Floats
from rawmsa_plugin.reports import palette
from rawmsa_plugin.reports.content import Content

Track = dict[str, Any]
"""A `name`; each residue's value, of which `most` fills the row; and `classes` with a `key`, or else a `ramp`."""


def tracks_of(content: Content) -> Iterator[Track]:
    """The first is the one that colours the model at the start."""
    prediction, model, reference = content.prediction, content.model, content.reference
    if model and model.confidence is not None:
        bands = [
            next((k for k, band in enumerate(palette.CONFIDENCE) if each >= band[0]), None) for each in model.confidence
        ]
        key = {str(k): band[1:] for k, band in enumerate(palette.CONFIDENCE)}
        yield _values("Model confidence", model.confidence, 100, 0) | {"classes": bands, "key": key}
    true_states, true_rsa = reference.states_and_rsa if reference else (None, None)
    if prediction.ss:
        chances = _values("Secondary structure", 100 * prediction.ss.residue_reliability, 100, 0)
        yield chances | _classes("Secondary structure", prediction.ss.states, palette.STATES) | {"unit": "%"}
    if true_states:
        yield _classes("Reference structure", true_states, palette.STATES)
    own_rsa = prediction.rsa.rsa if prediction.rsa else None
    for name, rsa in (("Accessibility", own_rsa), ("Reference accessibility", true_rsa)):
        if rsa is not None:
            yield _values(name, rsa, 1, 2) | {"ramp": [palette.PALE, palette.BLUE]}
    if prediction.disorder:
        yield _values("Disorder", prediction.disorder.disorder, 1, 2) | {"ramp": [palette.GREY, palette.VERMILION]}
    if prediction.topology:
        yield _classes("Topology", prediction.topology.states, palette.TOPOLOGY)
    numbers = prediction.to_dict()["domain"].tolist()
    key = {str(each): (f"domain {each}", palette.DOMAINS[(each - 1) % len(palette.DOMAINS)]) for each in set(numbers)}
    yield _classes("Domains", numbers, key)
    if prediction.coverage is not None:
        rows = prediction.coverage.astype(float)
        yield _values("Alignment rows", rows, int(rows.max()), 0) | {"ramp": [palette.PALE, "#52606d"]}


def _values(name: str, values: Floats, most: float, digits: int) -> Track:
    """NaN becomes null in the page."""
    rounded = np.round(values.astype(float), digits).tolist()
    return {"name": name, "values": [None if np.isnan(each) else each for each in rounded], "most": most}


def _classes(name: str, classes: Any, key: Mapping[str, tuple[str, ...]]) -> Track:
    present = {str(each) for each in classes}
    return {"name": name, "classes": classes, "key": {each: entry for each, entry in key.items() if each in present}}
