"""A model as its file has it: atoms in the file's order, and the residues that they form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from rawmsa_hooks.scales import Floats

_BACKBONE_OR_WATER = {"N", "CA", "C", "O", "OW", "OH2"}


class Label(NamedTuple):
    """How a file labels a residue. `part` counts the TER records and changes of chain before it."""

    chain: str
    segment: str
    number: int
    insertion: str
    name: str
    part: int = 0


class Residue(NamedTuple):
    """Any residue. `atoms` maps each atom's name to its place in the file, from 0."""

    label: Label
    atoms: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Model:
    """One model or frame.

    Attributes
    ----------
    coordinates
        Atoms x 3, in A; NaN for an atom that was never placed.
    box
        The three vectors of a periodic box as rows, in A, or None.
    """

    residues: list[Residue]
    coordinates: Floats
    box: Floats | None = None


def group_residues(atoms: Iterable[tuple[Label, str, str]]) -> list[Residue]:
    """Group atoms, each given as its residue's label, its name and its alternate location.

    A backbone atom that comes again starts another residue, even under the same number, unless it is an alternate
    location. Of those, the first is kept.
    """
    residues: list[Residue] = []
    places: dict[str, int] = {}
    seen: set[tuple[str, str]] = set()
    for place, (label, name, location) in enumerate(atoms):
        current = residues[-1].label if residues else None
        renamed = current is not None and label != current and label._replace(name=current.name) == current
        if renamed and location and any(earlier not in ("", location) for _, earlier in seen):
            continue  # an alternate location that holds another amino acid
        if label != current or ((name, location) in seen and name in _BACKBONE_OR_WATER):
            places, seen = {}, set()
            residues.append(Residue(label, places))
        places.setdefault(name, place)
        seen.add((name, location))
    return residues
