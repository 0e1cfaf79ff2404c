"""A checkpoint that loads on first use."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rawmsa_hooks import Alignment, Contacts, Settings, Target
from rawmsa_hooks.arrays import Feature
from rawmsa_plugin._util.devices import choose_device, isolated
from rawmsa_plugin.networks.heads import REGION_HEADS
from rawmsa_plugin.networks.locations import SHIPPED

if TYPE_CHECKING:
    from rawmsa_plugin.networks.base import Network
    from rawmsa_plugin.networks.joint.network import JointNetwork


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


REGIONS = Weights(SHIPPED / "regions.safetensors")


@dataclass(frozen=True)
class Model:
    """Weights under the name that provenance shows.

    A `joint` network runs together with the shipped `regions`. Without `pairs`, it stops at its quick head.
    """

    name: str
    weights: Weights
    pairs: bool = True

    def features(self, alignment: Alignment, settings: Settings, wanted: Collection[str]) -> dict[str, Feature]:
        """Return at least those of the wanted features that this model predicts, from one pass."""
        only_regions = set(wanted) <= REGION_HEADS.keys()
        network = (REGIONS if only_regions and self.is_shipped else self.weights).on(settings.device)
        from rawmsa_plugin.inference import pipeline
        from rawmsa_plugin.networks.joint.network import JointNetwork
        from rawmsa_plugin.networks.regions import RegionsNetwork

        if isinstance(network, JointNetwork):
            regions = cast(RegionsNetwork, REGIONS.on(settings.device))
            return pipeline.run_joint(self.name, network, regions, alignment, settings, self.pairs)
        if isinstance(network, RegionsNetwork):
            return pipeline.run_regions(self.name, network, alignment, settings.max_rows)
        return pipeline.run_plain(self.name, network, alignment, settings.max_rows)

    def interface(self, target: Target, settings: Settings) -> Contacts:
        """Return contacts over two joined chains. Only a `joint` network can."""
        network = cast("JointNetwork", self.weights.on(settings.device))
        from rawmsa_plugin.inference import pipeline

        return pipeline.run_interface(self.name, network, target, settings)

    @property
    def is_shipped(self) -> bool:
        """Whether the weights come with the package."""
        return self.weights.path.parent == SHIPPED
