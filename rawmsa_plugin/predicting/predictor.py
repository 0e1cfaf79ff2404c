"""The one way from alignments to a prediction, for Python, batches and evaluation alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rawmsa_hooks import Alignment, Host, InputError, Prediction, Settings
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin._util.hosts import default_host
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
