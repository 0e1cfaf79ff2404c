"""Stretches of residues in one state."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Segment(NamedTuple):
    """A state, and its first and last residue, from 1."""

    state: str
    first: int
    last: int


def segments(states: str, among: str) -> Iterator[Segment]:
    """Yield each run of one of the states `among`."""
    for run in re.finditer(f"([{among}])\\1*", states):
        yield Segment(run[1], run.start() + 1, run.end())
