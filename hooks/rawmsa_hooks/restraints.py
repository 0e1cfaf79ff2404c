"""Tool-neutral restraints. Residues count from 0 along the query; lengths are in A and angles in degrees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.chains import chain_of
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.scales import Floats

PREDICTED = "prediction"
"""The `source` of a bounded restraint that only sums up a predicted distribution."""


class Atom(NamedTuple):
    """An atom by its residue's place in the target's joined sequence, from 0, and its PDB name."""

    residue: int
    name: str


@dataclass(frozen=True, kw_only=True)
class DistanceRestraint:
    """Two atoms that should lie from `lower` to `upper` A apart.

    Attributes
    ----------
    weight
        The confidence: the chance that the restraint is true.
    stiffness
        What a violation of a true restraint costs, in kcal/mol/A^2. Engines get this times the weight.
    source
        Where it comes from, such as a file's name.
    alternatives
        For an ambiguous restraint, other pairs of atoms. It is met if any pair meets it.

    Examples
    --------
    >>> link = DistanceRestraint(first=Atom(3, "CA"), second=Atom(40, "CA"), lower=0, upper=25, weight=0.9)
    >>> link.force_constant
    0.9
    """

    first: Atom
    second: Atom
    lower: float
    upper: float
    weight: float
    stiffness: float = 1.0
    source: str = ""
    alternatives: tuple[tuple[Atom, Atom], ...] = ()

    @property
    def pairs(self) -> tuple[tuple[Atom, Atom], ...]:
        """Every pair of atoms that may meet it."""
        return (self.first, self.second), *self.alternatives

    def with_pairs(self, pairs: Sequence[tuple[Atom, Atom]]) -> Self:
        """The same bounds on other pairs of atoms."""
        (first, second), *alternatives = dict.fromkeys(pairs)
        return replace(self, first=first, second=second, alternatives=tuple(alternatives))

    @property
    def force_constant(self) -> float:
        """The k of the energy k x violation^2, in kcal/mol/A^2."""
        return self.weight * self.stiffness


@dataclass(frozen=True, kw_only=True)
class TorsionRestraint:
    """A dihedral that should lie within `tolerance` degrees of `angle`. `weight` is the chance that it does."""

    atoms: tuple[Atom, Atom, Atom, Atom]
    angle: float
    tolerance: float
    weight: float
    source: str = ""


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

    Attributes
    ----------
    sequence, chain_lengths
        The target's chains joined, and their lengths if there are several.
    potentials
        The keys are among ``dist``, ``omega``, ``theta``, ``phi``, ``backbone_phi`` and ``backbone_psi``.

    Examples
    --------
    >>> link = DistanceRestraint(first=Atom(0, "CA"), second=Atom(4, "CA"), lower=0, upper=25, weight=1)
    >>> dimer = Restraints(sequence="MKVLH", chain_lengths=(3, 2))
    >>> dimer.merged(Restraints(sequence="MKVLH", distances=(link,))).distances == (link,)
    True
    >>> dimer.chain_of(link.second)
    1
    """

    sequence: str
    chain_lengths: tuple[int, ...] = ()
    distances: tuple[DistanceRestraint, ...] = ()
    torsions: tuple[TorsionRestraint, ...] = ()
    potentials: Mapping[str, Potentials] = field(default_factory=dict)

    def chain_of(self, atom: Atom) -> int:
        """The chain that holds an atom, from 0."""
        return int(chain_of(self.chain_lengths, atom.residue))

    def merged(self, other: "Restraints") -> Self:
        """The restraints of both, best first. One that both have counts once, and their potentials add up."""
        if other.sequence != self.sequence:
            raise InputError("restraints on different sequences cannot be merged")
        distances = sorted(dict.fromkeys(self.distances + other.distances), key=lambda each: -each.weight)
        torsions = sorted(dict.fromkeys(self.torsions + other.torsions), key=lambda each: -each.weight)
        potentials = dict(self.potentials)
        for name, table in other.potentials.items():
            potentials[name] = _stacked(potentials[name], table) if name in potentials else table
        return replace(self, distances=tuple(distances), torsions=tuple(torsions), potentials=potentials)

    def within(self, *spans: slice) -> "Restraints":
        """The restraints among the residues of these chains, joined and counted from 0."""
        kept = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        new_place = np.full(len(self.sequence), -1)
        new_place[kept] = range(len(kept))
        places = new_place.tolist()

        def inside(*atoms: Atom) -> bool:
            return all(places[atom.residue] >= 0 for atom in atoms)

        def moved(*atoms: Atom) -> Any:
            return tuple(Atom(places[atom.residue], atom.name) for atom in atoms)

        distances = [
            each.with_pairs([moved(*pair) for pair in each.pairs])
            for each in self.distances
            if all(inside(*pair) for pair in each.pairs)
        ]
        torsions = [replace(each, atoms=moved(*each.atoms)) for each in self.torsions if inside(*each.atoms)]
        potentials = {}
        for name, table in self.potentials.items():
            residues = new_place[table.residues]
            rows = (residues >= 0).all(1)
            potentials[name] = replace(table, residues=residues[rows], energy=table.energy[rows])
        return Restraints(
            sequence="".join(self.sequence[span] for span in spans),
            chain_lengths=tuple(span.stop - span.start for span in spans),
            distances=tuple(distances),
            torsions=tuple(torsions),
            potentials=potentials,
        )

    def validate(self, sequence: str) -> None:
        """Raise `ValueError` unless these restraints fit `sequence`."""
        if self.sequence != sequence:
            raise ValueError("they are for another sequence")
        atoms = [atom for torsion in self.torsions for atom in torsion.atoms]
        for each in self.distances:
            if not (0 <= each.lower <= each.upper < math.inf and 0 < each.weight <= 1):
                raise ValueError("a distance restraint needs 0 <= lower <= upper, and a weight above 0 and up to 1")
            if not 0 < each.stiffness < math.inf:
                raise ValueError("a distance restraint needs a stiffness above 0")
            atoms += [atom for pair in each.pairs for atom in pair]
        for residue, name in atoms:
            if not 0 <= residue < len(sequence):
                raise ValueError(f"residue index {residue} is outside the {len(sequence)} residues")
            if name == "CB" and sequence[residue] == "G":
                raise ValueError(f"residue index {residue} is a glycine, which has no CB")

    def require_usable(self, sequence: str) -> None:
        """As `validate`, for restraints that a user gave: the error is an `InputError`."""
        try:
            self.validate(sequence)
        except ValueError as error:
            raise InputError(f"the known restraints cannot be used: {error}") from None


def _stacked(first: Potentials, second: Potentials) -> Potentials:
    if not np.array_equal(first.grid, second.grid):
        raise InputError("potentials on different grids cannot be merged")
    residues, energy = np.concatenate([first.residues, second.residues]), np.concatenate([first.energy, second.energy])
    return Potentials(residues=residues, grid=first.grid, energy=energy)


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
        Keep contacts at least this far apart along their chain. Contacts between chains always are.

    Examples
    --------
    >>> Selection(top=0.2, min_separation=24).is_limited
    True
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
