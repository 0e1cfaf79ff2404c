"""The feature hooks, answered by trained networks."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rawmsa_hooks import Alignment, Settings, hookimpl
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.networks.heads import FEATURE_OF_HEAD
from rawmsa_plugin.providers.models import Model, Weights


class NetworkProvider:
    """Answers each feature with the mean of its models, and offers no other. `interface` predicts between chains."""

    def __init__(self, models: Mapping[str, Sequence[Model]], interface: Model | None = None) -> None:
        self.models = models
        if interface:
            self.rawmsa_interface = hookimpl(lambda target, settings: interface.interface(target, settings))
        for feature in models:
            setattr(self, FEATURES[feature].hook, self._hook_for(feature))

    @classmethod
    def from_checkpoint(cls, path: PathLike) -> "NetworkProvider":
        """Serve a .safetensors file that `rawmsa train` wrote."""
        path = Path(path)
        model = Model(f"{path.resolve().parent.name}/{path.name}", Weights(path))
        heads = model.weights.on("cpu").heads
        return cls(
            {FEATURE_OF_HEAD[head]: [model] for head in heads if head in FEATURE_OF_HEAD},
            model if "dist" in heads else None,
        )

    @hookimpl
    def rawmsa_features(self, alignment: Alignment, settings: Settings, wanted: tuple[str, ...]) -> dict[str, Feature]:
        needed = dict.fromkeys(model for feature in wanted for model in self.models[feature])
        passes = {model: model.features(alignment, settings, wanted) for model in needed}
        return {
            feature: FEATURES[feature].type.average([passes[model][feature] for model in self.models[feature]])
            for feature in wanted
        }

    def _hook_for(self, feature: str) -> Callable[[Alignment, Settings], Feature]:
        @hookimpl
        def hook(alignment: Alignment, settings: Settings) -> Feature:
            return self.rawmsa_features(alignment, settings, (feature,))[feature]

        return hook
