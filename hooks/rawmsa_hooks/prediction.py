"""The features of one target, gathered."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.arrays import Feature, Provenance
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_hooks.errors import InputError
from rawmsa_hooks.features import FEATURES, Accessibility, Contacts, Features, SecondaryStructure
from rawmsa_hooks.interfaces import Interface, summarise_interface
from rawmsa_hooks.restraints import Restraints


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
    copies
        How many copies of each chain the complex has. The arrays describe one of each.
    known
        The distances and torsions that the user gave. They join the restraints, and do not count towards reliability.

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
    copies: tuple[int, ...] = ()
    known: Restraints | None = None

    def __post_init__(self) -> None:
        if self.known and self.contacts:
            pairs = {(first.residue, second.residue) for each in self.known.distances for first, second in each.pairs}
            object.__setattr__(self, "contacts", replace(self.contacts, given=tuple(pairs)))
        if len(self.copies) != max(len(self.chain_lengths), 1):
            object.__setattr__(self, "copies", (1,) * max(len(self.chain_lengths), 1))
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
            letters = " and ".join(map(chain_letter, run.chains))
            prefix = ("", f"chain {letters}: ", f"chains {letters}: ")[len(run.chains)]
            cautions += [prefix + caution for caution in run.cautions]
        if max(self.copies) > 1 and self.contacts:
            numbers = ", ".join(f"{count} of chain {chain_letter(chain)}" for chain, count in enumerate(self.copies))
            cautions.append(f"there are copies ({numbers}), and no interface between copies of one chain is predicted")
        return tuple(dict.fromkeys(cautions))

    @property
    def interfaces(self) -> tuple[Interface, ...]:
        """What the contacts say of each two chains."""
        if self.contacts is None or len(self.chain_lengths) == 1:
            return ()
        spans, discovered = chain_spans(self.chain_lengths), self.contacts.contact * self.contacts.not_given()
        return tuple(
            summarise_interface(
                (a, b),
                discovered[spans[a], spans[b]],
                [run for run in self.provenance if run.chains == (a, b)],
            )
            for a, b in combinations(range(len(spans)), 2)
        )

    @property
    def domains(self) -> tuple[tuple[int, int], ...]:
        """The first residue, from 0, and the end of each domain, as the hits of the alignment show them."""
        domains: list[tuple[int, int]] = []
        for chain, length in enumerate(self.chain_lengths):
            found = (run.domains for run in self.provenance if run.domains and run.chains in ((), (chain,)))
            offset = sum(self.chain_lengths[:chain])
            domains += [(offset + start, offset + stop) for start, stop in next(found, [(0, length)])]
        return tuple(domains)

    def numbering(self) -> dict[str, NDArray[Any]]:
        """Each residue's ``chain``, as a letter, and its ``position`` there, from 1."""
        letters = [chain_letter(chain) for chain in range(len(self.chain_lengths))]
        positions = [np.arange(1, length + 1) for length in self.chain_lengths]
        return {"chain": np.repeat(letters, self.chain_lengths), "position": np.concatenate(positions)}

    def to_dict(self) -> dict[str, NDArray[Any]]:
        """Every per-residue value as a named column, ready for ``pandas.DataFrame``.

        ``position`` counts from 1 within each ``chain``, and ``domain`` from 1 through the whole target.
        """
        domain_lengths = [stop - start for start, stop in self.domains]
        columns = self.numbering() | {
            "residue": np.array(list(self.sequence)),
            "domain": np.repeat(np.arange(1, len(domain_lengths) + 1), domain_lengths),
        }
        if self.coverage is not None:
            columns["coverage"] = self.coverage
        for feature in self.features().values():
            columns |= _residue_columns(feature, self.sequence)
        return columns

    def require[Kind: Feature](self, feature_type: type[Kind]) -> Kind:
        """Return the feature of this type, or raise `InputError` if it is absent."""
        name = next(name for name, kind in FEATURES.items() if kind.type is feature_type)
        feature: Kind | None = getattr(self, name)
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
