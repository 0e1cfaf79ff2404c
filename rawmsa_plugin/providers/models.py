"""A checkpoint that loads on first use."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rawmsa_hooks import Alignment, Settings
from rawmsa_hooks.arrays import Feature
from rawmsa_plugin._util.devices import choose_device, isolated

if TYPE_CHECKING:
    from rawmsa_plugin.networks.base import Network


class Weights:
    """Loads once for each device."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._networks: dict[str, Network] = {}

    def on(self, device_name: str | None) -> "Network":
        """Return the network on that device."""
        with self._lock:
            from rawmsa_plugin.networks.checkpoints import load_checkpoint

            device = choose_device(device_name)
            if str(device) not in self._networks:
                with isolated(device, gradients=True):  # weights made for inference alone would lack a version
                    self._networks[str(device)] = load_checkpoint(self.path).to(device)
            return self._networks[str(device)]


@dataclass(frozen=True)
class Model:
    """Weights under the name that provenance shows. Without `pairs`, a `joint` network stops at its quick head."""

    name: str
    weights: Weights
    pairs: bool = True

    def features(self, alignment: Alignment, settings: Settings) -> dict[str, Feature]:
        """Return every feature that this model predicts, from one pass."""
        network = self.weights.on(settings.device)
        from rawmsa_plugin.inference import pipeline

        return pipeline.run(self.name, network, alignment, settings.max_rows, self.pairs)
