"""Tool-neutral restraints. Residues count from 0 along the query; lengths are in A and angles in degrees."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.errors import InputError
from rawmsa_hooks.features import Floats


class Atom(NamedTuple):
    """An atom by its residue's place in the query, from 0, and its PDB name."""

    residue: int
    name: str


@dataclass(frozen=True, kw_only=True)
class DistanceRestraint:
    """Two atoms that should lie from `lower` to `upper` A apart. `weight` is the chance that they do."""

    first: Atom
    second: Atom
    lower: float
    upper: float
    weight: float


@dataclass(frozen=True, kw_only=True)
class TorsionRestraint:
    """A dihedral that should lie within `tolerance` degrees of `angle`. `weight` is the chance that it does."""

    atoms: tuple[Atom, Atom, Atom, Atom]
    angle: float
    tolerance: float
    weight: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Potentials:
    """The energy of one geometric quantity, tabulated for K sites.

    `residues` is K x 2 for a pair quantity and K x 1 for a backbone torsion. `energy` is K x G, in kT, at the G evenly
    spaced values of `grid`.
    """

    residues: NDArray[np.intp]
    grid: Floats
    energy: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Restraints:
    """Bounded restraints, best first, and full potentials for the tools that take them.

    The keys of `potentials` are among ``dist``, ``omega``, ``theta``, ``phi``, ``backbone_phi`` and ``backbone_psi``.
    """

    sequence: str
    distances: tuple[DistanceRestraint, ...] = ()
    torsions: tuple[TorsionRestraint, ...] = ()
    potentials: Mapping[str, Potentials] = field(default_factory=dict)

    def fault(self, sequence: str) -> str | None:
        """Say how these restraints fail to describe `sequence`, if they do."""
        if self.sequence != sequence:
            return "they are for another sequence"
        if not all(0 <= each.lower <= each.upper < math.inf and 0 < each.weight <= 1 for each in self.distances):
            return "a distance restraint needs 0 <= lower <= upper, and a weight above 0 and up to 1"
        atoms = [atom for each in self.distances for atom in (each.first, each.second)]
        for residue, name in atoms + [atom for each in self.torsions for atom in each.atoms]:
            if not 0 <= residue < len(sequence):
                return f"residue index {residue} is outside the {len(sequence)} residues"
            if name == "CB" and sequence[residue] == "G":
                return f"residue index {residue} is a glycine, which has no CB"
        return None


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which contacts become distance restraints. With neither limit, the provider selects by its own confidence.

    Attributes
    ----------
    min_probability
        Keep contacts at least this likely.
    top
        Keep at most `top` x L contacts: 0.2 gives the best L/5.
    min_separation
        Keep contacts with j - i of at least this.
    """

    min_probability: float | None = None
    top: float | None = None
    min_separation: int = 6

    def __post_init__(self) -> None:
        if self.min_probability is not None and not 0 <= self.min_probability <= 1:
            raise InputError(f"the least probability must be from 0 to 1, not {self.min_probability}")
        if self.top is not None and not 0 < self.top < math.inf:
            raise InputError(f"top must be a share of L above 0, not {self.top}")
        if self.min_separation < 1:
            raise InputError(f"the least separation must be 1 or more, not {self.min_separation}")

    @property
    def is_limited(self) -> bool:
        """Whether the user set a limit on probability or number."""
        return self.min_probability is not None or self.top is not None
