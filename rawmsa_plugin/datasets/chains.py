"""A labelled chain, as training and evaluation use it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Alignment
from rawmsa_hooks.scales import Floats, max_area

UNKNOWN = "?"


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain:
    """One chain's alignment and its true structure, residue by residue along the query.

    Attributes
    ----------
    ss8
        DSSP states, with `UNKNOWN` for a residue without coordinates.
    asa
        Accessible areas of the chain alone, in A^2.
    backbone
        L x 3 x 3 coordinates of N, CA and C in A; NaN for a residue without coordinates.
    """

    id: str
    split: str
    cluster: str
    superfamilies: tuple[str, ...]
    alignment: Alignment
    ss8: str
    asa: Floats
    backbone: Floats

    def cut(self, letters: NDArray[np.uint8], span: slice = slice(None)) -> "Chain":
        """The residues in `span`, with `letters` as their alignment."""
        labels = {name: getattr(self, name)[span] for name in ("ss8", "asa", "backbone")}
        return replace(self, alignment=replace(self.alignment, letters=letters), **labels)

    @property
    def observed(self) -> NDArray[np.bool_]:
        """Which residues have coordinates."""
        return np.frombuffer(self.ss8.encode(), np.uint8) != ord(UNKNOWN)

    @property
    def rsa(self) -> Floats:
        """Relative accessibility, from 0 to 1."""
        return (self.asa / max_area(self.alignment.sequence)).clip(0, 1)
