"""The host's side: find providers, call them by name, and check what they return."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import pluggy

from rawmsa_hooks import hookspecs
from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.errors import InputError, ProviderError
from rawmsa_hooks.formats import ExportFormat
from rawmsa_hooks.hookspecs import PROJECT, Settings
from rawmsa_hooks.prediction import FEATURES, Prediction
from rawmsa_hooks.restraints import Restraints, Selection

HOOK_OF = {
    "ss": "rawmsa_secondary_structure",
    "rsa": "rawmsa_accessibility",
    "contacts": "rawmsa_contacts",
    "restraints": "rawmsa_restraints",
}
_T = TypeVar("_T")


def build_manager() -> pluggy.PluginManager:
    """Return a new manager with the hook specifications and every installed plugin of the group ``rawmsa``."""
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.load_setuptools_entrypoints(PROJECT)
    manager.check_pending()
    return manager


class Host:
    """Calls providers by name. Threads may share one."""

    def __init__(self, manager: pluggy.PluginManager | None = None) -> None:
        self.manager = manager or build_manager()

    def register(self, provider: object, name: str) -> None:
        """Add a provider that no entry point names. A misspelt hook fails here."""
        self.manager.register(provider, name)
        self.manager.check_pending()

    def providers(self) -> dict[str, list[str]]:
        """For each provider's name, what it offers among ``ss``, ``rsa``, ``contacts`` and ``restraints``."""
        offers: dict[str, list[str]] = {}
        for offer in HOOK_OF:
            for name in self._implementations(offer):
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
        self, alignment: Alignment, providers: Mapping[str, str], settings: Settings | None = None
    ) -> Prediction:
        """Gather features, each from the provider named for it, as in ``{"ss": "joint", "contacts": "mine"}``."""
        features: dict[str, Any] = {}
        for name, provider in providers.items():
            if name not in FEATURES:
                raise InputError(f"{name!r} is not a feature; choose from {', '.join(FEATURES)}")
            features[name] = self._call(
                name, provider, FEATURES[name], alignment=alignment, settings=settings or Settings()
            )
            if fault := features[name].fault(alignment.length):
                raise ProviderError(f"provider {provider!r} returned unusable {name}: {fault}")
        return Prediction(name=alignment.name, sequence=alignment.sequence, coverage=alignment.coverage, **features)

    def restraints(
        self, prediction: Prediction, selection: Selection | None = None, provider: str = "restraints"
    ) -> Restraints:
        """Turn a prediction into restraints with the named provider."""
        restraints = self._call(
            "restraints", provider, Restraints, prediction=prediction, selection=selection or Selection()
        )
        if fault := restraints.fault(prediction.sequence):
            raise ProviderError(f"provider {provider!r} returned unusable restraints: {fault}")
        return restraints

    def require(self, provider: str, offer: str) -> None:
        """Raise `ProviderError`, naming the alternatives, unless `provider` offers that feature or ``restraints``."""
        able = sorted(self._implementations(offer))
        if provider not in able:
            cause = f"does not offer {offer}" if self.manager.has_plugin(provider) else "is not installed"
            raise ProviderError(f"provider {provider!r} {cause}; for {offer}, choose from: {', '.join(able)}")

    def _implementations(self, offer: str) -> dict[str, pluggy.HookImpl]:
        found = getattr(self.manager.hook, HOOK_OF[offer]).get_hookimpls()
        return {each.plugin_name: each for each in found if not (each.wrapper or each.hookwrapper)}

    def _call(self, offer: str, provider: str, expected: type[_T], **arguments: object) -> _T:
        self.require(provider, offer)
        implementation = self._implementations(offer)[provider]
        result = implementation.function(*(arguments[name] for name in implementation.argnames))
        if not isinstance(result, expected):
            found = type(result).__name__
            raise ProviderError(f"provider {provider!r} returned {found} for {offer}, not {expected.__name__}")
        return result
