"""The table of features: each one's name, hook and arrays. Residues count from 0.

To add a feature, define its type here and give it a field in `Features`. Validation, averaging, storage, the residue
table and the command's options all follow from that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.arrays import Feature, circular_mean, described
from rawmsa_hooks.chains import chain_spans, separation, separation_map
from rawmsa_hooks.scales import (
    LONG_RANGE,
    PAIR_BINS,
    SS3_STATES,
    SS8_STATES,
    TORSION_BINS,
    Floats,
    letters_of,
    likeliest_angle,
    max_area,
)
from rawmsa_hooks.topology import TOPOLOGY_STATES, decode_topology

_ANGLES = described("L", bounds=(-180, 180), mean=circular_mean)


@dataclass(frozen=True, eq=False, kw_only=True)
class SecondaryStructure(Feature):
    """Secondary structure and backbone torsions.

    Attributes
    ----------
    ss3, ss8
        Probabilities of H, E and C, and of DSSP's H, G, I, E, B, T, S and C.
    backbone_phi, backbone_psi
        The likeliest torsions, in degrees.
    backbone_phi_bins, backbone_psi_bins
        Their distributions, from -180 degrees in steps of 10.

    Examples
    --------
    >>> SecondaryStructure(ss3=np.array([[0.8, 0.1, 0.1], [0.2, 0.2, 0.6]])).states
    'HC'
    """

    ss3: Floats = field(metadata=described("L", 3, classes=SS3_STATES))
    ss8: Floats | None = field(default=None, metadata=described("L", 8, classes=SS8_STATES))
    backbone_phi: Floats | None = field(default=None, metadata=_ANGLES)
    backbone_psi: Floats | None = field(default=None, metadata=_ANGLES)
    backbone_phi_bins: Floats | None = field(default=None, metadata=described("L", TORSION_BINS))
    backbone_psi_bins: Floats | None = field(default=None, metadata=described("L", TORSION_BINS))

    @property
    def states(self) -> str:
        """The likeliest of H, E and C for each residue."""
        return letters_of(self.ss3.argmax(1), SS3_STATES)

    @property
    def states8(self) -> str | None:
        """The likeliest of the eight DSSP states for each residue."""
        return None if self.ss8 is None else letters_of(self.ss8.argmax(1), SS8_STATES)

    @property
    def residue_reliability(self) -> Floats:
        """For each residue, the chance that its letter in `states` is right."""
        return self.ss3.max(1)

    @property
    def reliability(self) -> float:
        """The expected Q3, from 0 to 1."""
        return float(self.residue_reliability.mean())

    def derived(self, sequence: str) -> Mapping[str, Floats | str | None]:
        return {"ss3_states": self.states, "ss8_states": self.states8, "ss_reliability": self.residue_reliability}

    @classmethod
    def average(cls, members: Sequence[Self]) -> Self:
        """Where there are distributions, the torsions are read again from their mean."""
        mean = super().average(members)
        if len(members) == 1 or mean.backbone_phi_bins is None or mean.backbone_psi_bins is None:
            return mean
        phi, psi = likeliest_angle(mean.backbone_phi_bins), likeliest_angle(mean.backbone_psi_bins)
        return replace(mean, backbone_phi=phi, backbone_psi=psi)


@dataclass(frozen=True, eq=False, kw_only=True)
class Accessibility(Feature):
    """Relative solvent accessibility (RSA).

    Attributes
    ----------
    rsa
        A value from 0 to 1 for each residue.
    rsa4
        Probabilities of the four classes with edges at 0.04, 0.25 and 0.5.

    Examples
    --------
    >>> Accessibility(rsa=np.array([0.5, 1.0])).area("GA").tolist()
    [52.0, 129.0]
    """

    rsa: Floats = field(metadata=described("L"))
    rsa4: Floats | None = field(default=None, metadata=described("L", 4, classes="1234"))

    @property
    def rsa2(self) -> Floats | None:
        """L x 2 probabilities of buried (RSA up to 0.25) and exposed."""
        return None if self.rsa4 is None else self.rsa4.reshape(-1, 2, 2).sum(-1)

    def area(self, sequence: str) -> Floats:
        """The accessible area of each residue in A^2."""
        return self.rsa * max_area(sequence)

    def derived(self, sequence: str) -> Mapping[str, Floats | str | None]:
        return {"asa": self.area(sequence), "rsa2": self.rsa2}


class RankedPairs(NamedTuple):
    """Residues i, residues j > i, and the probabilities of their contacts."""

    i: NDArray[np.intp]
    j: NDArray[np.intp]
    probability: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Contacts(Feature):
    """Contacts, distances and orientations between residues.

    Attributes
    ----------
    contact
        The chance that two residues' CB atoms (CA for glycine) lie within 8 A.
    dist, omega, theta, phi
        Distributions of that distance and of trRosetta's three orientations. Bin 0 is 'beyond 20 A'.
    given
        The pairs whose distances the user gave. They are no discoveries, so reliability leaves them out.

    Examples
    --------
    >>> contact = np.zeros((9, 9))
    >>> contact[0, 8] = contact[8, 0] = 0.9
    >>> [each.tolist() for each in Contacts(contact=contact).ranked(min_probability=0.5)]
    [[0], [8], [0.9]]
    """

    contact: Floats = field(metadata=described("L", "L"))
    dist: Floats | None = field(default=None, metadata=described("L", "L", PAIR_BINS["dist"]))
    omega: Floats | None = field(default=None, metadata=described("L", "L", PAIR_BINS["omega"]))
    theta: Floats | None = field(default=None, metadata=described("L", "L", PAIR_BINS["theta"]))
    phi: Floats | None = field(default=None, metadata=described("L", "L", PAIR_BINS["phi"]))
    given: tuple[tuple[int, int], ...] = field(default=(), repr=False)

    def pairs_where(self, chosen: NDArray[np.bool_], min_separation: int) -> RankedPairs:
        """The pairs of an L x L mask that are at least `min_separation` apart, or in different chains, unsorted."""
        i, j = np.nonzero(np.triu(chosen))
        apart = separation(self.chain_lengths, i, j) >= min_separation
        i, j = i[apart], j[apart]
        return RankedPairs(i, j, self.contact[i, j].astype(np.float64))

    def ranked(self, min_separation: int = 6, min_probability: float = 0) -> RankedPairs:
        """The pairs that are `min_separation` apart and reach `min_probability`, likeliest first."""
        i, j, probability = self.pairs_where(self.contact >= min_probability, min_separation)
        order = np.argsort(-probability, kind="stable")
        return RankedPairs(i[order], j[order], probability[order])

    def not_given(self) -> NDArray[np.bool_]:
        """L x L: which pairs the user did not give."""
        mask = np.ones(self.contact.shape, bool)
        i, j = np.array(self.given, int).reshape(-1, 2).T
        mask[i, j] = mask[j, i] = False
        return mask

    def _long_range(self) -> NDArray[np.bool_]:
        return (separation_map(self.chain_lengths or [len(self.contact)]) >= LONG_RANGE) & self.not_given()

    @property
    def residue_reliability(self) -> Floats:
        """For each residue, the expected precision of its two likeliest long-range contacts."""
        return np.sort(self.contact * self._long_range(), axis=1)[:, -2:].mean(1)

    @property
    def reliability(self) -> float:
        """The expected precision of the L likeliest long-range contacts; 0 for a chain too short to have any."""
        best = np.sort(self.contact[np.triu(self._long_range())])[-len(self.contact) :]
        return float(best.mean()) if len(best) else 0.0

    def derived(self, sequence: str) -> Mapping[str, Floats | str | None]:
        return {"contact_reliability": self.residue_reliability}


@dataclass(frozen=True, eq=False, kw_only=True)
class Disorder(Feature):
    """Intrinsic disorder.

    Attributes
    ----------
    disorder
        The chance that each residue has no fixed structure.

    Examples
    --------
    >>> Disorder(disorder=np.array([0.9, 0.1])).disordered.tolist()
    [True, False]
    """

    disorder: Floats = field(metadata=described("L"))

    @property
    def disordered(self) -> NDArray[np.bool_]:
        """Which residues are more likely disordered than not."""
        return self.disorder >= 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class Topology(Feature):
    """Signal peptide and membrane topology.

    Attributes
    ----------
    topology
        Probabilities of signal peptide (S), membrane helix (H), membrane strand (B), inside (i) and outside (o).

    Examples
    --------
    >>> Topology(topology=np.eye(5)[[3] * 2 + [1] * 16 + [4] * 2]).states
    'iiHHHHHHHHHHHHHHHHoo'
    """

    topology: Floats = field(metadata=described("L", len(TOPOLOGY_STATES), classes=TOPOLOGY_STATES))

    @cached_property
    def states(self) -> str:
        """The likeliest topology in which the sides alternate, and a signal peptide comes first."""
        spans = chain_spans(self.chain_lengths or [len(self.topology)])
        return "".join(decode_topology(self.topology[span]) for span in spans)

    def derived(self, sequence: str) -> Mapping[str, Floats | str | None]:
        return {"topology_states": self.states}


class FeatureKind(NamedTuple):
    """A feature's type, and the hook that returns it."""

    type: type[Feature]
    hook: str


def _kind(feature_type: type[Feature], hook: str) -> dict[str, FeatureKind]:
    return {"kind": FeatureKind(feature_type, hook)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Features:
    """Each feature under the name by which users ask for it. One that was not asked for is None."""

    ss: SecondaryStructure | None = field(
        default=None, metadata=_kind(SecondaryStructure, "rawmsa_secondary_structure")
    )
    rsa: Accessibility | None = field(default=None, metadata=_kind(Accessibility, "rawmsa_accessibility"))
    contacts: Contacts | None = field(default=None, metadata=_kind(Contacts, "rawmsa_contacts"))
    disorder: Disorder | None = field(default=None, metadata=_kind(Disorder, "rawmsa_disorder"))
    topology: Topology | None = field(default=None, metadata=_kind(Topology, "rawmsa_topology"))


FEATURES: dict[str, FeatureKind] = {each.name: each.metadata["kind"] for each in fields(Features)}
