"""The feature hooks, answered by trained networks."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rawmsa_hooks import Accessibility, Alignment, Contacts, SecondaryStructure, Settings, hookimpl
from rawmsa_hooks.host import HOOK_OF
from rawmsa_plugin._util.files import PathLike
from rawmsa_plugin.averaging import average
from rawmsa_plugin.networks.heads import FEATURE_OF_HEAD
from rawmsa_plugin.providers.models import Model, Weights


class NetworkProvider:
    """Answers each feature with the mean of the models listed for it, and offers no other."""

    def __init__(self, models: Mapping[str, Sequence[Model]]) -> None:
        self.models = models
        for feature in {"ss", "rsa", "contacts"} - models.keys():
            setattr(self, HOOK_OF[feature], None)

    @classmethod
    def from_checkpoint(cls, path: PathLike) -> "NetworkProvider":
        """Serve a .safetensors file that `rawmsa train` wrote."""
        path = Path(path)
        model = Model(f"{path.resolve().parent.name}/{path.name}", Weights(path))
        heads = model.weights.on("cpu").heads
        return cls({FEATURE_OF_HEAD[head]: [model] for head in heads if head in FEATURE_OF_HEAD})

    @hookimpl
    def rawmsa_secondary_structure(self, alignment: Alignment, settings: Settings) -> SecondaryStructure:
        return self._predict("ss", alignment, settings)

    @hookimpl
    def rawmsa_accessibility(self, alignment: Alignment, settings: Settings) -> Accessibility:
        return self._predict("rsa", alignment, settings)

    @hookimpl
    def rawmsa_contacts(self, alignment: Alignment, settings: Settings) -> Contacts:
        return self._predict("contacts", alignment, settings)

    def _predict(self, feature: str, alignment: Alignment, settings: Settings) -> Any:
        return average([model.features(alignment, settings)[feature] for model in self.models[feature]])
