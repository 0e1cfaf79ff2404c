"""The features of one target, gathered."""

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.arrays import Feature, Provenance
from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.features import FEATURES, Accessibility, Contacts, Features, SecondaryStructure

_F = TypeVar("_F", bound=Feature)


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction(Features):
    """A target and its features, which are its attributes ``ss``, ``rsa``, ``contacts`` and so on.

    Attributes
    ----------
    sequence
        The query; for a complex, its chains joined.
    name
        The query's name.
    coverage
        For each residue, how many of the alignment's rows have a residue in its column.
    chain_lengths
        The length of each chain. By default there is one chain.

    Examples
    --------
    >>> prediction = Prediction(sequence="MK", rsa=Accessibility(rsa=np.array([1.0, 0.5])))
    >>> list(prediction.features())
    ['rsa']
    >>> prediction.to_dict()["asa"].tolist()
    [224.0, 118.0]
    """

    sequence: str
    name: str = "query"
    coverage: NDArray[np.int32] | None = None
    chain_lengths: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if len(self.chain_lengths) < 2:
            object.__setattr__(self, "chain_lengths", (len(self.sequence),))
            return
        if sum(self.chain_lengths) != len(self.sequence) or min(self.chain_lengths) < 1:
            raise InputError(f"chains of {self.chain_lengths} residues do not make up {len(self.sequence)}")
        for name, feature in self.features().items():
            object.__setattr__(self, name, replace(feature, chain_lengths=self.chain_lengths))

    def features(self) -> dict[str, Feature]:
        """The features that are present, by name."""
        features = {name: getattr(self, name) for name in FEATURES}
        return {name: feature for name, feature in features.items() if feature is not None}

    @property
    def provenance(self) -> tuple[Provenance, ...]:
        """Each run that went into any feature, once."""
        return tuple(dict.fromkeys(run for feature in self.features().values() for run in feature.provenance))

    @property
    def deepest_run(self) -> Provenance | None:
        """The run of the greatest effective depth."""
        return max(self.provenance, key=lambda run: run.effective_depth or 0, default=None)

    @property
    def cautions(self) -> tuple[str, ...]:
        """What the providers want the user to be told, such as that the alignment is too shallow."""
        cautions = []
        for run in self.provenance:
            prefix = "" if run.chain is None else f"chain {chain_letter(run.chain)}: "
            cautions += [prefix + caution for caution in run.cautions]
        return tuple(dict.fromkeys(cautions))

    @property
    def domains(self) -> tuple[tuple[int, int], ...]:
        """The first residue, from 0, and the end of each domain, as the hits of the alignment show them."""
        domains: list[tuple[int, int]] = []
        for chain, length in enumerate(self.chain_lengths):
            found = (run.domains for run in self.provenance if run.domains and (run.chain or 0) == chain)
            offset = sum(self.chain_lengths[:chain])
            domains += [(offset + start, offset + stop) for start, stop in next(found, [(0, length)])]
        return tuple(domains)

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Every per-residue value as a named column, ready for ``pandas.DataFrame``.

        ``position`` counts from 1 within each ``chain``, and ``domain`` from 1 through the whole target.
        """
        chains = [chain_letter(chain) for chain in range(len(self.chain_lengths))]
        domain_lengths = [stop - start for start, stop in self.domains]
        columns: dict[str, NDArray[Any]] = {
            "chain": np.repeat(chains, self.chain_lengths),
            "position": np.concatenate([np.arange(1, length + 1) for length in self.chain_lengths]),
            "residue": np.array(list(self.sequence)),
            "domain": np.repeat(np.arange(1, len(domain_lengths) + 1), domain_lengths),
        }
        if self.coverage is not None:
            columns["coverage"] = self.coverage
        for feature in self.features().values():
            columns |= _residue_columns(feature, self.sequence)
        return columns

    def require(self, feature_type: type[_F]) -> _F:
        """Return the feature of this type, or raise `InputError` if it is absent."""
        name = next(name for name, kind in FEATURES.items() if kind.type is feature_type)
        feature: _F | None = getattr(self, name)
        if feature is None:
            raise InputError(f"the prediction for {self.name!r} lacks the feature {name!r}; predict again with it")
        return feature

    def require_ss(self) -> SecondaryStructure:
        """Return `ss`, or raise `InputError` if it is absent."""
        return self.require(SecondaryStructure)

    def require_rsa(self) -> Accessibility:
        """Return `rsa`, or raise `InputError` if it is absent."""
        return self.require(Accessibility)

    def require_contacts(self) -> Contacts:
        """Return `contacts`, or raise `InputError` if they are absent."""
        return self.require(Contacts)


def _residue_columns(feature: Feature, sequence: str) -> dict[str, NDArray[Any]]:
    columns = {}
    specs = feature.specs()
    for name, values in {**feature.arrays(), **feature.derived(sequence)}.items():
        if isinstance(values, str):
            columns[name] = np.array(list(values))
        elif values is not None and values.ndim == 1:
            columns[name] = values
        elif values is not None and name in specs:
            columns |= {f"{name}_{label}": values[:, place] for place, label in enumerate(specs[name].classes)}
    return columns
