"""`predict`: a host like any other, which picks providers by name and averages them."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from rawmsa_hooks import Alignment, Host, InputError, Prediction, Settings
from rawmsa_hooks.prediction import FEATURES
from rawmsa_plugin._util.files import PathLike
from rawmsa_plugin.averaging import average
from rawmsa_plugin.msa.reading import Source, is_list_of_sources, read_alignment
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.providers.networks import NetworkProvider

Models: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, PathLike] | None
Plan: TypeAlias = dict[str, list[str]]
"""For each feature, the providers whose results are averaged."""

logger = logging.getLogger(__name__)


@cache
def default_host() -> Host:
    """The host of the installed plugins, built once."""
    return Host()


def predict(
    alignment: "Source | Sequence[Source]",
    *,
    only: str | Sequence[str] | None = None,
    model: Models = None,
    device: str | None = None,
    max_rows: int | None = None,
    query: str | None = None,
    host: Host | None = None,
) -> Prediction:
    """Predict the features of an alignment's query.

    Parameters
    ----------
    alignment
        Anything that `read_alignment` takes; or a list of one query's alignments or files, to average over.
    only
        The features to predict, among ``ss``, ``rsa`` and ``contacts``. By default, all that the model offers.
    model
        A provider's name or a checkpoint's path; a list of them, to average; or a mapping from features to them.
        The default is ``joint``, or ``joint-quick`` if `only` leaves contacts out.
    device
        ``cpu``, ``cuda`` or ``cuda:N``. By default CUDA if present, else the CPU.
    max_rows
        The most rows to use.
    query
        The name of the query's row, if it is not the first.
    host
        A host with providers of your own registered.
    """
    host = host or default_host()
    plan, settings = make_plan(host, only, model), Settings(device=device and str(device), max_rows=max_rows)
    sources: Any = alignment if is_list_of_sources(alignment) else [alignment]
    prediction = follow_plan(host, plan, [read_alignment(each, query=query) for each in sources], settings)
    for caution in prediction.cautions:
        logger.warning("%s: %s", prediction.name, caution)
    return prediction


def make_plan(host: Host, only: str | Sequence[str] | None, model: Models) -> Plan:
    """Decide which providers answer which features. A model written ``FEATURE=NAME`` answers that feature alone."""
    asked = _items(only)
    if unknown := set(asked) - FEATURES.keys():
        raise InputError(f"{min(unknown)!r} is not a feature; choose from {', '.join(FEATURES)}")
    items = [f"{key}={os.fspath(name)}" for key, name in model.items()] if isinstance(model, Mapping) else _items(model)
    assigned: Plan = {}
    general = []
    for item in items:
        feature, _, name = item.partition("=")
        if feature in FEATURES and name:
            assigned.setdefault(feature, []).append(_provider(host, name))
        else:
            general.append(_provider(host, item))
    general = general or ["joint" if not asked or "contacts" in asked else "joint-quick"]
    offers, plan = host.providers(), {}
    for name in set(general) - offers.keys():
        host.require(name, (asked or ["ss"])[0])
    for feature in asked or FEATURES:
        able = assigned.get(feature) or [name for name in general if feature in offers[name]]
        if able or asked:
            plan[feature] = able or general
            for name in plan[feature]:
                host.require(name, feature)
    if not plan:
        host.require(general[0], "ss")
    return plan


def follow_plan(host: Host, plan: Plan, alignments: Sequence[Alignment], settings: Settings) -> Prediction:
    """Predict from each alignment of one query with each provider, and average."""
    first = alignments[0]
    for number, other in enumerate(alignments[1:], 2):
        if other.sequence != first.sequence:
            difference = first_difference(first.sequence, other.sequence)
            raise InputError(f"alignments 1 and {number} cannot be averaged: their queries differ {difference}")
    runs = [
        host.predict(
            alignment, {feature: name for feature, names in plan.items() if name in names}, settings
        ).features()
        for alignment in alignments
        for name in dict.fromkeys(name for names in plan.values() for name in names)
    ]
    features = {feature: average([run[feature] for run in runs if feature in run]) for feature in plan}
    return Prediction(name=first.name, sequence=first.sequence, coverage=first.coverage, **features)  # type: ignore[arg-type]


def _items(given: PathLike | Sequence[PathLike] | None) -> list[str]:
    if isinstance(given, str):
        return [item.strip() for item in given.split(",")]
    return [os.fspath(item) for item in ([given] if isinstance(given, os.PathLike) else given or ())]


def is_checkpoint(host: Host, name: str) -> bool:
    """Whether a model's name is a path, and not a provider."""
    return not host.manager.has_plugin(name) and (name.endswith(".safetensors") or Path(name).exists())


def _provider(host: Host, name: str) -> str:
    """Return a provider's name as it is. Register a checkpoint under a name that changes when it does."""
    if not is_checkpoint(host, name):
        return name
    path = weights_file(name).resolve()
    if not host.manager.has_plugin(name := f"{path}@{path.stat().st_mtime_ns}"):
        host.register(NetworkProvider.from_checkpoint(path), name)
    return name
