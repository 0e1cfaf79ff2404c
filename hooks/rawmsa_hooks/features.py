"""What providers return: secondary structure, accessibility and contacts. Residues count from 0."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

SS3_STATES = "HEC"
SS8_STATES = "HGIEBTSC"
SS3_OF_SS8 = "HHHEECCC"
RSA4_EDGES = (0.04, 0.25, 0.5)
"""Upper edges of the first three RSA classes. A value on an edge belongs to the class below."""
TORSION_BINS = 36
"""Backbone torsion distributions run from -180 to 180 degrees in steps of 10."""
PAIR_BINS = {"dist": 37, "omega": 25, "theta": 25, "phi": 13}
"""trRosetta's layout. Bin 0 is 'beyond 20 A'; the others run from 2 to 20 A by 0.5, or over the angle by 15 degrees."""
DISTANCE_EDGES = np.linspace(2, 20, PAIR_BINS["dist"])
"""The edges of distance bins 1 to 36."""
CONTACT_BINS = slice(1, 13)
"""The distance bins under 8 A."""
CONTACT_DISTANCE = 8.0
LONG_RANGE = 24
"""The least separation along the chain of a long-range contact."""

_MAX_AREAS = (129, 274, 195, 193, 167, 225, 223, 104, 224, 197, 201, 236, 224, 240, 159, 155, 172, 285, 263, 174)
_MAX_AREA_OF = dict(zip("ARNDCQEGHILKMFPSTWYV", _MAX_AREAS, strict=True))


def max_area(sequence: str) -> Floats:
    """Each residue's area in A^2 at an RSA of 1: the theoretical scale of Tien et al. (2013), and 200 for others."""
    return np.array([_MAX_AREA_OF.get(letter, 200) for letter in sequence], np.float32)


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What one run of one model used, and what it wants the user to be told (`cautions`)."""

    model: str
    query_name: str
    query_row: int
    rows_read: int
    rows_kept: int
    effective_depth: float
    cautions: tuple[str, ...] = ()


class RankedPairs(NamedTuple):
    """Residues i, residues j > i, and the probabilities of their contacts."""

    i: NDArray[np.intp]
    j: NDArray[np.intp]
    probability: Floats


def _layout(*shape: int | str, bounds: tuple[float, float] = (0, 1)) -> dict[str, Any]:
    return {"shape": shape, "bounds": bounds}


@dataclass(frozen=True, eq=False, kw_only=True)
class Feature:
    """Arrays over one chain. `provenance` has one entry for each run that went into them."""

    provenance: tuple[Provenance, ...] = ()

    @classmethod
    def array_names(cls) -> list[str]:
        """The names of this feature's arrays, the required one first."""
        return [each.name for each in fields(cls) if each.metadata]

    def arrays(self) -> dict[str, Floats]:
        """The arrays that are present, by name."""
        return {name: array for name in self.array_names() if (array := getattr(self, name)) is not None}

    def fault(self, length: int) -> str | None:
        """Say how this feature fails to describe a chain of `length` residues, if it does."""
        for each in fields(self):
            array = getattr(self, each.name)
            if not each.metadata or (array is None and each.default is None):
                continue
            if not isinstance(array, np.ndarray) or array.dtype.kind not in "fiub":
                return f"{each.name} is not a NumPy array of numbers"
            shape = tuple(length if size == "L" else size for size in each.metadata["shape"])
            if array.shape != shape:
                return f"{each.name} has shape {array.shape}, where {length} residues need {shape}"
            low, high = each.metadata["bounds"]
            if not (array.min() >= low - 1e-3 and array.max() <= high + 1e-3):
                return f"{each.name} has values that are not numbers from {low} to {high}"
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondaryStructure(Feature):
    """State probabilities in the orders `SS3_STATES` and `SS8_STATES`, and backbone torsions.

    `backbone_phi` and `backbone_psi` are in degrees; the ``_bins`` arrays are their distributions.
    """

    ss3: Floats = field(metadata=_layout("L", 3))
    ss8: Floats | None = field(default=None, metadata=_layout("L", 8))
    backbone_phi: Floats | None = field(default=None, metadata=_layout("L", bounds=(-180, 180)))
    backbone_psi: Floats | None = field(default=None, metadata=_layout("L", bounds=(-180, 180)))
    backbone_phi_bins: Floats | None = field(default=None, metadata=_layout("L", TORSION_BINS))
    backbone_psi_bins: Floats | None = field(default=None, metadata=_layout("L", TORSION_BINS))

    @property
    def states(self) -> str:
        """The likeliest of H, E and C for each residue."""
        return "".join(SS3_STATES[state] for state in self.ss3.argmax(1).tolist())

    @property
    def states8(self) -> str | None:
        """The likeliest of the eight DSSP states for each residue."""
        return None if self.ss8 is None else "".join(SS8_STATES[state] for state in self.ss8.argmax(1).tolist())

    @property
    def residue_reliability(self) -> Floats:
        """For each residue, the chance that its letter in `states` is right."""
        return self.ss3.max(1)

    @property
    def reliability(self) -> float:
        """The expected Q3, from 0 to 1."""
        return float(self.residue_reliability.mean())


@dataclass(frozen=True, eq=False, kw_only=True)
class Accessibility(Feature):
    """Relative solvent accessibility as a value from 0 to 1, and as probabilities of the classes of `RSA4_EDGES`."""

    rsa: Floats = field(metadata=_layout("L"))
    rsa4: Floats | None = field(default=None, metadata=_layout("L", 4))

    @property
    def rsa2(self) -> Floats | None:
        """L x 2 probabilities of buried (RSA up to 0.25) and exposed."""
        return None if self.rsa4 is None else self.rsa4.reshape(-1, 2, 2).sum(-1)

    def area(self, sequence: str) -> Floats:
        """The accessible area of each residue in A^2."""
        return self.rsa * max_area(sequence)


@dataclass(frozen=True, eq=False, kw_only=True)
class Contacts(Feature):
    """The chance that two residues' CB atoms (CA for glycine) lie within 8 A, and the distributions of `PAIR_BINS`."""

    contact: Floats = field(metadata=_layout("L", "L"))
    dist: Floats | None = field(default=None, metadata=_layout("L", "L", PAIR_BINS["dist"]))
    omega: Floats | None = field(default=None, metadata=_layout("L", "L", PAIR_BINS["omega"]))
    theta: Floats | None = field(default=None, metadata=_layout("L", "L", PAIR_BINS["theta"]))
    phi: Floats | None = field(default=None, metadata=_layout("L", "L", PAIR_BINS["phi"]))

    def ranked(self, min_separation: int = 6, min_probability: float = 0) -> RankedPairs:
        """The pairs with j - i >= `min_separation` that reach `min_probability`, likeliest first."""
        i, j = np.nonzero(np.triu(self.contact >= min_probability, min_separation))
        probability = self.contact[i, j].astype(np.float64)
        order = np.argsort(-probability, kind="stable")
        return RankedPairs(i[order], j[order], probability[order])

    @property
    def residue_reliability(self) -> Floats:
        """For each residue, the expected precision of its two likeliest long-range contacts."""
        distant = np.triu(self.contact, LONG_RANGE)
        return np.sort(distant + distant.T, axis=1)[:, -2:].mean(1)

    @property
    def reliability(self) -> float:
        """The expected precision of the L likeliest long-range contacts; 0 for a chain too short to have any."""
        length = len(self.contact)
        best = np.sort(self.contact[np.triu_indices(length, LONG_RANGE)])[-length:]
        return float(best.mean()) if len(best) else 0.0
