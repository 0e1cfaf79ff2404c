"""Decide which providers answer which features."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from rawmsa_hooks import Host, InputError
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import registry_lock
from rawmsa_plugin.networks.locations import checkpoint_files, checkpoint_stamp, weights_file
from rawmsa_plugin.providers.files import FileProvider
from rawmsa_plugin.providers.language_models import LanguageModelProvider
from rawmsa_plugin.providers.networks import NetworkProvider

type Models = PathLike | Sequence[PathLike] | Mapping[str, PathLike] | None
type Plan = dict[str, list[str]]
"""For each feature, the providers whose results are averaged."""


def make_plan(host: Host, only: str | Sequence[str] | None, model: Models, also: Sequence[str] = ()) -> Plan:
    """Choose providers for the features `only`, or for all on offer, and for those of `also` that are on offer.

    A model written ``FEATURE=NAME`` answers that feature alone.
    """
    asked = _items(only)
    unknown = set(asked) - FEATURES.keys()
    if unknown:
        raise InputError(f"{min(unknown)!r} is not a feature; choose from {', '.join(FEATURES)}")
    assigned: Plan = {}
    general: list[str] = []
    for feature, name in named_models(model):
        (assigned.setdefault(feature, []) if feature else general).append(_provider(host, name, feature))
    general = general or ["joint" if not asked or "contacts" in asked else "joint-quick"]
    offers = host.providers()
    for name in set(general) - offers.keys():
        host.require(name, (asked or ["ss"])[0])
    plan = {}
    for feature in [*asked, *also] if asked else FEATURES:
        able = assigned.get(feature) or [name for name in general if feature in offers[name]]
        if able or feature in asked:
            plan[feature] = able or general
            for name in plan[feature]:
                host.require(name, feature)
    if not plan:
        host.require(general[0], "ss")
    return plan


def named_models(model: Models) -> list[tuple[str, str]]:
    """Each model's feature, or "" if it serves all, and its name or path."""
    items = [f"{key}={os.fspath(name)}" for key, name in model.items()] if isinstance(model, Mapping) else _items(model)
    named = []
    for item in items:
        feature, _, name = item.partition("=")
        named.append((feature, name) if feature in FEATURES and name else ("", item))
    return named


def is_checkpoint(host: Host, name: str) -> bool:
    """Whether a model's name is a path, and not a provider."""
    return not host.manager.has_plugin(name) and (name.endswith(".safetensors") or Path(name).exists())


def model_files(host: Host, model: Models) -> list[Path]:
    """The files of the checkpoints among these models."""
    names = (name for _, name in named_models(model) if is_checkpoint(host, name))
    return [file for name in names for file in checkpoint_files(weights_file(name))]


def _items(given: PathLike | Sequence[PathLike] | None) -> list[str]:
    if isinstance(given, str):
        return [item.strip() for item in given.split(",")]
    if isinstance(given, os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(item) for item in given or ()]


def hint_provider(host: Host, name: str) -> str:
    """The provider of a language model's contacts: any that offers contacts, or else the ESM-2 model of that name."""
    with registry_lock:
        if not host.manager.has_plugin(name):
            host.register(LanguageModelProvider(name), name)
    host.require(name, "contacts")
    return name


def _provider(host: Host, name: str, feature: str) -> str:
    """Return a provider's name as it is. Register a file under a name that changes when the file does."""
    if not is_checkpoint(host, name):
        return name
    path = weights_file(name).resolve()
    is_weights = path.suffix == ".safetensors"
    if not (is_weights or feature):
        raise InputError(f"{name} is no checkpoint; to use another program's result, name its feature, as in ss={name}")
    provider = f"{'' if is_weights else feature}{path}@{checkpoint_stamp(path)}"
    with registry_lock:
        if not host.manager.has_plugin(provider):
            host.register(
                NetworkProvider.from_checkpoint(path) if is_weights else FileProvider(feature, path), provider
            )
    return provider
