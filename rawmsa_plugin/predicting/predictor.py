"""The one way from alignments to a prediction, for Python, batches and evaluation alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from rawmsa_hooks import Alignment, Contacts, Host, InputError, Prediction, Settings, Target
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.features import FEATURES
from rawmsa_hooks.joining import join
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.resources import available_bytes
from rawmsa_plugin.measurements.gathering import Given, gather_known
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.predicting.plan import Models, Plan, hint_provider, make_plan


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What the user asked for. The fields are `predict`'s arguments, and `also` the features that formats can use."""

    only: str | Sequence[str] | None = None
    also: Sequence[str] = ()
    model: Models = None
    device: str | None = None
    max_rows: int | None = None
    restraints: Given = None
    template: Given = None
    language_model: str | None = None


class Predictor:
    """Choices that have been checked against a host."""

    def __init__(self, choices: Choices, host: Host | None = None) -> None:
        self.host = host or default_host()
        self.plan: Plan = make_plan(self.host, choices.only, choices.model, choices.also)
        self.settings = Settings(device=choices.device, max_rows=choices.max_rows)
        self.choices, self.hints_from = choices, None
        if "contacts" not in self.plan and (choices.restraints or choices.template or choices.language_model):
            raise InputError("restraints, templates and language models steer the contacts, so those must be predicted")
        if choices.language_model:
            self.hints_from = hint_provider(self.host, choices.language_model)

    def settings_for(self, target: Target) -> Settings:
        """The settings, with all that the user knows of this target."""
        known = gather_known(self.choices.restraints, self.choices.template, target.sequence, target.chain_lengths)
        return replace(self.settings, known=known)

    def predict(self, targets: Sequence[Target]) -> Prediction:
        """Predict one chain or a whole complex, averaged over the alignments that `targets` hold of it."""
        settings = self.settings_for(targets[0])
        return self.predict_whole(targets, self.predict_chains(targets, settings), settings)

    def predict_chains(self, targets: Sequence[Target], settings: Settings) -> list[Prediction]:
        """Predict each chain alone, from all of its rows."""
        if len({len(target.chains) for target in targets}) > 1:
            raise InputError("these alignments cannot be averaged: they have different numbers of chains")
        chains = []
        for place, span in enumerate(chain_spans(targets[0].chain_lengths)):
            chain = self.predict_chain([target.chains[place] for target in targets], settings.within(span))
            chains.append(replace(chain, copies=(targets[0].copies[place],)))
        return chains

    def predict_whole(self, targets: Sequence[Target], chains: Sequence[Prediction], settings: Settings) -> Prediction:
        """Predict each interface, and join those with the chains."""
        spans, interfaces = chain_spans(targets[0].chain_lengths), {}
        if len(chains) > 1 and "contacts" in self.plan:
            _require_room_to_join(len(targets[0].sequence))
            for a, b in combinations(range(len(chains)), 2):
                pairs = [target.subset(a, b) for target in targets]
                interfaces[a, b] = self.predict_interface(pairs, settings.within(spans[a], spans[b]))
        return replace(join(targets[0], chains, interfaces), known=settings.known)

    def predict_interface(self, targets: Sequence[Target], settings: Settings) -> Contacts:
        """Predict between two chains, with each provider of contacts that can."""
        providers = self.interface_providers or self.plan["contacts"]
        return Contacts.average([self.host.interface(each, name, settings) for each in targets for name in providers])

    @property
    def interface_providers(self) -> list[str]:
        """The providers of contacts that also predict between chains."""
        offers = self.host.providers()
        return [name for name in self.plan.get("contacts", ()) if "interface" in offers[name]]

    def predict_chain(
        self, alignments: Sequence[Alignment], settings: Settings, features: Sequence[str] = ()
    ) -> Prediction:
        """Predict from each alignment of one query with each provider, and average. `features` narrows the plan."""
        plan = {feature: self.plan[feature] for feature in features or self.plan}
        first = alignments[0]
        for number, other in enumerate(alignments[1:], 2):
            if other.sequence != first.sequence:
                difference = first_difference(first.sequence, other.sequence)
                raise InputError(f"alignments 1 and {number} cannot be averaged: their queries differ {difference}")
        if self.hints_from:
            settings = replace(
                settings, hints=self.host.predict(first, {"contacts": self.hints_from}, settings).contacts
            )
        providers = dict.fromkeys(name for names in plan.values() for name in names)
        members: dict[str, list[Any]] = {feature: [] for feature in plan}
        for alignment in alignments:
            for provider in providers:
                choice = {feature: provider for feature, names in plan.items() if provider in names}
                for feature, found in self.host.predict(alignment, choice, settings).features().items():
                    members[feature].append(found)
        means: dict[str, Any] = {feature: FEATURES[feature].type.average(each) for feature, each in members.items()}
        if settings.hints and "contacts" in means:
            credits = [replace(run, cautions=()) for run in settings.hints.provenance]
            means["contacts"] = replace(means["contacts"], provenance=(*means["contacts"].provenance, *credits))
        return Prediction(
            name=first.name, sequence=first.sequence, coverage=first.coverage, known=settings.known, **means
        )


def _require_room_to_join(length: int) -> None:
    needed = 2 * 4 * (1 + sum(PAIR_BINS.values())) * length**2  # the parts and the whole, in float32
    if needed > available_bytes():
        raise InputError(
            f"the whole complex of {length:,} residues needs about {needed / 1e9:.1f} GB, "
            f"and {available_bytes() / 1e9:.1f} GB is free; predict fewer chains at a time"
        )
