"""The features of one chain, gathered."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.errors import InputError
from rawmsa_hooks.features import Accessibility, Contacts, Feature, Provenance, SecondaryStructure

FEATURES: dict[str, type[Feature]] = {"ss": SecondaryStructure, "rsa": Accessibility, "contacts": Contacts}
"""Each feature's name, which is also its attribute of a `Prediction`, and its type."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction:
    """A chain and its features. One that was not asked for is None.

    `coverage` counts, for each residue, the alignment's rows that have a residue in its column.
    """

    sequence: str
    name: str = "query"
    ss: SecondaryStructure | None = None
    rsa: Accessibility | None = None
    contacts: Contacts | None = None
    coverage: NDArray[np.int32] | None = None

    def features(self) -> dict[str, Feature]:
        """The features that are present, by name."""
        return {name: feature for name in FEATURES if (feature := getattr(self, name)) is not None}

    @property
    def provenance(self) -> tuple[Provenance, ...]:
        """Each run that went into any feature, once."""
        return tuple(dict.fromkeys(run for feature in self.features().values() for run in feature.provenance))

    @property
    def cautions(self) -> tuple[str, ...]:
        """What the providers want the user to be told, such as that the alignment is too shallow."""
        return tuple(dict.fromkeys(caution for run in self.provenance for caution in run.cautions))

    def require_ss(self) -> SecondaryStructure:
        """Return `ss`, or raise `InputError` if it is absent."""
        if self.ss is None:
            raise self._lacks("ss")
        return self.ss

    def require_rsa(self) -> Accessibility:
        """Return `rsa`, or raise `InputError` if it is absent."""
        if self.rsa is None:
            raise self._lacks("rsa")
        return self.rsa

    def require_contacts(self) -> Contacts:
        """Return `contacts`, or raise `InputError` if they are absent."""
        if self.contacts is None:
            raise self._lacks("contacts")
        return self.contacts

    def _lacks(self, feature: str) -> InputError:
        return InputError(f"the prediction for {self.name!r} lacks the feature {feature!r}; predict again with it")
