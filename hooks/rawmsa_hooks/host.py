"""The host's side: find providers, call them by name, and check what they return."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace
from typing import Any

import pluggy

from rawmsa_hooks import hookspecs
from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.arrays import Feature, Provenance
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.errors import InputError, ProviderError
from rawmsa_hooks.features import FEATURES, Contacts
from rawmsa_hooks.formats import ExportFormat
from rawmsa_hooks.hookspecs import PROJECT, Settings
from rawmsa_hooks.joining import join
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Restraints, Selection
from rawmsa_hooks.target import Target

HOOK_OF = {name: kind.hook for name, kind in FEATURES.items()} | {
    "interface": "rawmsa_interface",
    "restraints": "rawmsa_restraints",
}
"""The hook behind each thing that a provider may offer."""
_ONE_PASS_HOOK = "rawmsa_features"


def build_manager() -> pluggy.PluginManager:
    """Return a new manager with the hook specifications and every installed plugin of the group ``rawmsa``.

    Examples
    --------
    >>> build_manager().has_plugin("joint")
    True
    """
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.load_setuptools_entrypoints(PROJECT)
    manager.check_pending()
    return manager


class Host:
    """Calls providers by name. Threads may share one.

    Parameters
    ----------
    manager
        By default, a new one from `build_manager`.

    Examples
    --------
    >>> host = Host()
    >>> "contacts" in host.providers()["joint"]
    True
    >>> prediction = host.predict(Alignment.from_rows(["MKTAYIAKQRQISFVKSHFSRQ"]), {"ss": "joint-quick"})
    >>> prediction.ss.ss3.shape
    (22, 3)
    """

    def __init__(self, manager: pluggy.PluginManager | None = None) -> None:
        self.manager = manager or build_manager()

    def register(self, provider: object, name: str) -> None:
        """Add a provider that no entry point names. A misspelt hook fails here."""
        self.manager.register(provider, name)
        self.manager.check_pending()

    def providers(self) -> dict[str, list[str]]:
        """For each provider's name, what it offers among the features, ``interface`` and ``restraints``."""
        offers: dict[str, list[str]] = {}
        for offer, hook in HOOK_OF.items():
            for name in self._implementations(hook):
                offers.setdefault(name, []).append(offer)
        return dict(sorted(offers.items()))

    def formats(self) -> dict[str, ExportFormat]:
        """Every plugin's export formats, by name."""
        formats: dict[str, ExportFormat] = {}
        listings: list[Iterable[ExportFormat]] = self.manager.hook.rawmsa_export_formats()
        for listing in listings:
            for each in listing:
                if formats.setdefault(each.name, each) is not each:
                    raise ProviderError(f"two plugins register a format named {each.name!r}")
        return formats

    def predict(
        self, alignment: Alignment | Target, providers: Mapping[str, str], settings: Settings | None = None
    ) -> Prediction:
        """Gather features, each from the provider named for it, as in ``{"ss": "joint", "contacts": "mine"}``.

        Of a complex, each chain is predicted alone, and the provider of contacts is asked for each interface.
        """
        settings = settings or Settings()
        if isinstance(alignment, Target):
            return self._predict_target(alignment, providers, settings)
        if settings.known:
            settings.known.require_usable(alignment.sequence)
        wanted_of: dict[str, list[str]] = {}
        for name, provider in providers.items():
            if name not in FEATURES:
                raise InputError(f"{name!r} is not a feature; choose from {', '.join(FEATURES)}")
            self.require(provider, name)
            wanted_of.setdefault(provider, []).append(name)
        features: dict[str, Any] = {}
        for provider, wanted in wanted_of.items():
            features |= self._features_from(provider, tuple(wanted), alignment, settings)
        return Prediction(
            name=alignment.name,
            sequence=alignment.sequence,
            coverage=alignment.coverage,
            known=settings.known,
            **features,
        )

    def _predict_target(self, target: Target, providers: Mapping[str, str], settings: Settings) -> Prediction:
        spans, interfaces = chain_spans(target.chain_lengths), {}
        chains = [
            self.predict(chain, providers, settings.within(span))
            for chain, span in zip(target.chains, spans, strict=True)
        ]
        for a, b in combinations(range(len(chains)), 2) if "contacts" in providers else ():
            interfaces[a, b] = self.interface(
                target.subset(a, b), providers["contacts"], settings.within(spans[a], spans[b])
            )
        return replace(join(target, chains, interfaces), known=settings.known)

    def interface(self, target: Target, provider: str, settings: Settings | None = None) -> Contacts:
        """Contacts over a target of two chains, of which those between the chains count."""
        self.require(provider, "interface")
        result = self._call(HOOK_OF["interface"], provider, {"target": target, "settings": settings or Settings()})
        contacts = _checked(result, Contacts, len(target.sequence), provider, "interface")
        credit = Provenance(model=provider, query_name=target.name, query_row=0, rows_read=1 + len(target.pairing))
        return replace(contacts, provenance=contacts.provenance or (credit,), chain_lengths=target.chain_lengths)

    def restraints(
        self, prediction: Prediction, selection: Selection | None = None, provider: str = "restraints"
    ) -> Restraints:
        """Turn a prediction into restraints with the named provider, and add those that the user knew."""
        self.require(provider, "restraints")
        arguments = {"prediction": prediction, "selection": selection or Selection()}
        result = self._call(HOOK_OF["restraints"], provider, arguments)
        restraints = _checked(result, Restraints, prediction.sequence, provider, "restraints")
        restraints = replace(restraints, chain_lengths=prediction.chain_lengths)
        return restraints.merged(prediction.known) if prediction.known else restraints

    def require(self, provider: str, offer: str) -> None:
        """Raise `ProviderError`, naming the alternatives, unless `provider` makes that offer."""
        able = sorted(self._implementations(HOOK_OF[offer]))
        if provider not in able:
            cause = f"does not offer {offer}" if self.manager.has_plugin(provider) else "is not installed"
            raise ProviderError(f"provider {provider!r} {cause}; for {offer}, choose from: {', '.join(able)}")

    def _features_from(
        self, provider: str, wanted: tuple[str, ...], alignment: Alignment, settings: Settings
    ) -> dict[str, Feature]:
        arguments: dict[str, object] = {"alignment": alignment, "settings": settings}
        ready: Mapping[str, Feature] = {}
        if provider in self._implementations(_ONE_PASS_HOOK):
            ready = self._call(_ONE_PASS_HOOK, provider, arguments | {"wanted": wanted}) or {}
        features = {}
        for name in wanted:
            result = self._call(HOOK_OF[name], provider, arguments, ready.get(name))
            feature = _checked(result, FEATURES[name].type, alignment.length, provider, name)
            features[name] = replace(feature, provenance=feature.provenance or (plain_provenance(provider, alignment),))
        return features

    def _implementations(self, hook: str) -> dict[str, pluggy.HookImpl]:
        return {each.plugin_name: each for each in getattr(self.manager.hook, hook).get_hookimpls() if not _wraps(each)}

    def _call(self, hook: str, provider: str, arguments: Mapping[str, object], ready: object = None) -> Any:
        """Call a hook through pluggy, with one provider and all wrappers. A result that is `ready` spares the work."""
        chosen = self._implementations(hook)[provider]

        def answer() -> object:
            result = chosen.function(*(arguments[name] for name in chosen.argnames)) if ready is None else ready
            if result is None and hook != _ONE_PASS_HOOK:  # pluggy would go on to ask another plugin
                raise ProviderError(f"provider {provider!r} returned NoneType from {hook}")
            return {} if result is None else result

        return self._caller(hook).call_extra([answer], arguments)

    def _caller(self, hook: str) -> pluggy.HookCaller:
        """A caller that asks an extra implementation before any other, and so asks no other."""
        caller: pluggy.HookCaller = getattr(self.manager.hook, hook)
        if not any(each.tryfirst and not _wraps(each) for each in caller.get_hookimpls()):
            return caller
        only_wrappers = pluggy.PluginManager(PROJECT)
        only_wrappers.add_hookspecs(hookspecs)
        for each in filter(_wraps, caller.get_hookimpls()):
            only_wrappers.register(SimpleNamespace(**{hook: each.function}))
        return getattr(only_wrappers.hook, hook)


def _wraps(implementation: pluggy.HookImpl) -> bool:
    return implementation.wrapper or implementation.hookwrapper


def _checked[Kind: Feature | Restraints](
    result: object, expected: type[Kind], target: Any, provider: str, offer: str
) -> Kind:
    """Return the result if it is of the right type and fits the target, which is a length or a sequence."""
    if not isinstance(result, expected):
        found = type(result).__name__
        raise ProviderError(f"provider {provider!r} returned {found} for {offer}, not {expected.__name__}")
    try:
        result.validate(target)
    except ValueError as error:
        raise ProviderError(f"provider {provider!r} returned unusable {offer}: {error}") from None
    return result


def plain_provenance(provider: str, alignment: Alignment) -> Provenance:
    """What the alignment alone tells of a run. A result that came without provenance gets this."""
    return Provenance(
        model=provider,
        query_name=alignment.name,
        query_row=alignment.query_row,
        rows_read=alignment.depth + alignment.rows_dropped,
        cautions=alignment.cautions,
    )
