"""What the contacts between two chains add up to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rawmsa_hooks.arrays import Provenance
from rawmsa_hooks.scales import Floats

CONFIDENT = 0.7
"""The least probability of a confident contact."""
_SCORED_PAIRS = 5


class Interface(NamedTuple):
    """Two chains, from 0, and how surely they touch.

    Attributes
    ----------
    score
        The mean probability of their five likeliest contacts.
    confident_contacts
        How many of their contacts reach a probability of 0.7.
    paired_rows, paired_depth
        The hits that were paired, and the effective depth of the paired alignment; None if the provider does not tell.
    """

    chains: tuple[int, int]
    score: float
    confident_contacts: int
    paired_rows: int | None
    paired_depth: float | None


def summarise_interface(chains: tuple[int, int], contact: Floats, runs: Sequence[Provenance]) -> Interface:
    """`contact` has a row for each residue of the first chain, and a column for each of the second."""
    deepest = max(runs, key=lambda run: run.rows_read, default=None)
    return Interface(
        chains=chains,
        score=float(np.sort(contact, axis=None)[-_SCORED_PAIRS:].mean()),
        confident_contacts=int((contact >= CONFIDENT).sum()),
        paired_rows=deepest.rows_read - 1 if deepest else None,
        paired_depth=deepest.effective_depth if deepest else None,
    )
