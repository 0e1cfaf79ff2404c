"""The one way from alignments to a prediction, for Python, batches and evaluation alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from rawmsa_hooks import Alignment, Contacts, Host, InputError, Prediction, Settings, Target
from rawmsa_hooks.features import FEATURES
from rawmsa_hooks.joining import join
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.resources import available_bytes
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.predicting.plan import Models, Plan, make_plan


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What the user asked for. The fields are `predict`'s arguments, and `also` the features that formats can use."""

    only: str | Sequence[str] | None = None
    also: Sequence[str] = ()
    model: Models = None
    device: str | None = None
    max_rows: int | None = None


class Predictor:
    """Choices that have been checked against a host."""

    def __init__(self, choices: Choices, host: Host | None = None) -> None:
        self.host = host or default_host()
        self.plan: Plan = make_plan(self.host, choices.only, choices.model, choices.also)
        self.settings = Settings(device=choices.device, max_rows=choices.max_rows)

    def predict(self, targets: Sequence[Target]) -> Prediction:
        """Predict one chain or a whole complex, averaged over the alignments that `targets` hold of it."""
        return self.predict_whole(targets, self.predict_chains(targets))

    def predict_chains(self, targets: Sequence[Target]) -> list[Prediction]:
        """Predict each chain alone, from all of its rows."""
        if len({len(target.chains) for target in targets}) > 1:
            raise InputError("these alignments cannot be averaged: they have different numbers of chains")
        by_chain = zip(*(target.chains for target in targets), strict=True)
        return [
            replace(self.predict_chain(each), copies=(copies,))
            for each, copies in zip(by_chain, targets[0].copies, strict=True)
        ]

    def predict_whole(self, targets: Sequence[Target], chains: Sequence[Prediction]) -> Prediction:
        """Predict each interface, and join those with the chains."""
        interfaces = {}
        if len(chains) > 1 and "contacts" in self.plan:
            _require_room_to_join(len(targets[0].sequence))
            for pair in combinations(range(len(chains)), 2):
                interfaces[pair] = self.predict_interface([target.subset(*pair) for target in targets])
        return join(targets[0], chains, interfaces)

    def predict_interface(self, targets: Sequence[Target]) -> Contacts:
        """Predict between two chains, with each provider of contacts that can."""
        providers = self.interface_providers or self.plan["contacts"]
        return Contacts.average(
            [self.host.interface(each, name, self.settings) for each in targets for name in providers]
        )

    @property
    def interface_providers(self) -> list[str]:
        """The providers of contacts that also predict between chains."""
        offers = self.host.providers()
        return [name for name in self.plan.get("contacts", ()) if "interface" in offers[name]]

    def predict_chain(self, alignments: Sequence[Alignment], features: Sequence[str] = ()) -> Prediction:
        """Predict from each alignment of one query with each provider, and average. `features` narrows the plan."""
        plan = {feature: self.plan[feature] for feature in features or self.plan}
        first = alignments[0]
        for number, other in enumerate(alignments[1:], 2):
            if other.sequence != first.sequence:
                difference = first_difference(first.sequence, other.sequence)
                raise InputError(f"alignments 1 and {number} cannot be averaged: their queries differ {difference}")
        providers = dict.fromkeys(name for names in plan.values() for name in names)
        members: dict[str, list[Any]] = {feature: [] for feature in plan}
        for alignment in alignments:
            for provider in providers:
                choice = {feature: provider for feature, names in plan.items() if provider in names}
                for feature, found in self.host.predict(alignment, choice, self.settings).features().items():
                    members[feature].append(found)
        means: dict[str, Any] = {feature: FEATURES[feature].type.average(each) for feature, each in members.items()}
        return Prediction(name=first.name, sequence=first.sequence, coverage=first.coverage, **means)


def _require_room_to_join(length: int) -> None:
    needed = 2 * 4 * (1 + sum(PAIR_BINS.values())) * length**2  # the parts and the whole, in float32
    if needed > available_bytes():
        raise InputError(
            f"the whole complex of {length:,} residues needs about {needed / 1e9:.1f} GB, "
            f"and {available_bytes() / 1e9:.1f} GB is free; predict fewer chains at a time"
        )
