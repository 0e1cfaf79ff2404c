"""A target: the alignments of one or more chains, and which of their rows belong together."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.alignment import GAP, Alignment
from rawmsa_hooks.errors import InputError

UNPAIRED = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    """One chain, or the different chains of a complex.

    Attributes
    ----------
    chains
        Each chain's alignment, with all of its rows.
    pairing
        P x chains. Each line names the hits that come from one organism by their rows, with `UNPAIRED` for a chain
        that has none. The queries belong together, and need no line.
    copies
        How many copies of each chain the complex has; one by default.
    name
        The name of the whole.

    Examples
    --------
    >>> chains = Alignment.from_rows(["MKV", "MRV"]), Alignment.from_rows(["LH", "LQ", "IH"])
    >>> target = Target(chains=chains, pairing=np.array([[1, 2]]))
    >>> [row.tobytes().decode() for row in target.paired_letters()]
    ['MKVLH', 'MRVIH']
    """

    chains: tuple[Alignment, ...]
    pairing: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    copies: tuple[int, ...] = ()
    name: str = ""

    def __post_init__(self) -> None:
        if not self.chains:
            raise InputError("a target needs at least one chain")
        pairing = np.array(self.pairing if len(self.pairing) else np.zeros((0, len(self.chains))), np.intp)
        depths = [chain.depth for chain in self.chains]
        if pairing.shape[1:] != (len(depths),) or (pairing < UNPAIRED).any() or (pairing >= depths).any():
            raise InputError("each line of the pairing needs one row of each chain's alignment, or -1")
        if self.copies and (len(self.copies) != len(self.chains) or min(self.copies) < 1):
            raise InputError(f"{len(self.chains)} chains need as many copy numbers of 1 or more, not {self.copies}")
        pairing.flags.writeable = False
        object.__setattr__(self, "pairing", pairing)
        object.__setattr__(self, "copies", tuple(self.copies) or (1,) * len(self.chains))
        object.__setattr__(self, "name", self.name or "+".join(chain.name for chain in self.chains))

    @property
    def sequence(self) -> str:
        """The queries, joined."""
        return "".join(chain.sequence for chain in self.chains)

    @property
    def chain_lengths(self) -> tuple[int, ...]:
        """The length of each chain."""
        return tuple(chain.length for chain in self.chains)

    def subset(self, *chains: int) -> "Target":
        """The target of only these chains, with the lines of the pairing that join at least two of them."""
        pairing = self.pairing[:, chains]
        return Target(
            chains=tuple(self.chains[chain] for chain in chains),
            pairing=pairing[(pairing != UNPAIRED).sum(1) >= 2],
            copies=tuple(self.copies[chain] for chain in chains),
        )

    def paired_letters(self) -> NDArray[np.uint8]:
        """The joined queries and then the joined rows of each line of the pairing, as ASCII codes."""
        lines = np.vstack([np.zeros(len(self.chains), np.intp), self.pairing])
        parts = [
            np.where(rows[:, None] == UNPAIRED, np.uint8(GAP), chain.letters[rows])
            for chain, rows in zip(self.chains, lines.T, strict=True)
        ]
        return np.hstack(parts)
