"""A labelled chain, as training and evaluation use it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Alignment
from rawmsa_hooks.scales import Floats, max_area
from rawmsa_plugin.structures.states import UNKNOWN

DISORDER_STATES = "01"


@dataclass(frozen=True, eq=False, kw_only=True)
class Chain:
    """One chain's alignment and what is known of it, residue by residue along the query.

    Attributes
    ----------
    ss8
        DSSP states, with `UNKNOWN` for a residue without coordinates.
    asa
        Accessible areas of the chain alone, in A^2.
    backbone
        L x 3 x 3 coordinates of N, CA and C in A; NaN for a residue without coordinates.
    disorder
        Measured disorder: ``1`` disordered, ``0`` ordered or `UNKNOWN`. Empty if the chain has no such labels.
    topology
        The letters of `TOPOLOGY_STATES`, or `UNKNOWN`. Empty if the chain has no such labels.
    chi
        L x 4 side-chain angles in degrees, NaN where absent. Only the chains that train the rotamers have them.
    """

    id: str
    split: str
    cluster: str
    superfamilies: tuple[str, ...]
    alignment: Alignment
    ss8: str
    asa: Floats
    backbone: Floats
    disorder: str = ""
    topology: str = ""
    chi: Floats | None = None

    @classmethod
    def without_structure(cls, name: str, alignment: Alignment, split: str = "") -> "Chain":
        """A chain of which nothing is known yet, in a cluster of its own."""
        return cls(
            id=name,
            split=split,
            cluster=name,
            superfamilies=(),
            alignment=alignment,
            ss8=UNKNOWN * alignment.length,
            asa=np.zeros(alignment.length, np.float32),
            backbone=np.broadcast_to(np.float32(np.nan), (alignment.length, 3, 3)),
        )

    def cut(self, letters: NDArray[np.uint8], span: slice = slice(None)) -> "Chain":
        """The residues in `span`, with `letters` as their alignment."""
        labels = {name: getattr(self, name)[span] for name in ("ss8", "asa", "backbone", "disorder", "topology")}
        return replace(self, alignment=replace(self.alignment, letters=letters), **labels)

    @property
    def observed(self) -> NDArray[np.bool_]:
        """Which residues have coordinates."""
        return np.frombuffer(self.ss8.encode(), np.uint8) != ord(UNKNOWN)

    @property
    def rsa(self) -> Floats:
        """Relative accessibility, from 0 to 1."""
        return (self.asa / max_area(self.alignment.sequence)).clip(0, 1)


def classes_of(states: str, alphabet: str, other: int = -1) -> NDArray[np.int64]:
    """Each state's place in the alphabet, and `other` for a state that is not in it."""
    places = np.full(256, other)
    places[list(alphabet.encode())] = range(len(alphabet))
    return places[np.frombuffer(states.encode(), np.uint8)]
