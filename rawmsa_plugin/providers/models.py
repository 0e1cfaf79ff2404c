"""A checkpoint that loads on first use, and remembers its recent passes so that three features cost one."""

import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from rawmsa_hooks import Alignment, Settings
from rawmsa_hooks.features import Feature
from rawmsa_plugin._util.devices import choose_device

if TYPE_CHECKING:
    from rawmsa_plugin.networks.base import Network

_REMEMBERED_BYTES = 256 << 20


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
                self._networks[str(device)] = load_checkpoint(self.path).to(device)
            return self._networks[str(device)]


@dataclass
class _Pass:
    settings: Settings
    features: dict[str, Feature] = field(default_factory=dict)
    size: int = 0
    thread: int = field(default_factory=threading.get_ident)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Model:
    """A pass is remembered while its alignment lives, within a budget; each thread's latest is always kept."""

    def __init__(self, name: str, weights: Weights, quick: bool = False) -> None:
        self.name, self.weights, self.quick = name, weights, quick
        self._lock = threading.Lock()
        self._passes: WeakKeyDictionary[Alignment, _Pass] = WeakKeyDictionary()

    def features(self, alignment: Alignment, settings: Settings) -> dict[str, Feature]:
        """Return every feature that this model predicts."""
        with self._lock:
            if (current := self._passes.get(alignment)) is None or current.settings != settings:
                self._passes.pop(alignment, None)
                current = self._passes[alignment] = _Pass(settings)
                self._forget_old()
        with current.lock:
            if not current.features:
                network = self.weights.on(settings.device)
                from rawmsa_plugin.inference.running import run

                current.features = run(self.name, network, alignment, settings.max_rows, self.quick)
                current.size = sum(
                    array.nbytes for each in current.features.values() for array in each.arrays().values()
                )
        return current.features

    def _forget_old(self) -> None:
        threads, total = set(), 0
        for alignment, each in reversed(list(self._passes.items())):
            total += each.size + (1 << 20)  # so that the list stays short
            if total > _REMEMBERED_BYTES and each.thread in threads:
                del self._passes[alignment]
            threads.add(each.thread)
