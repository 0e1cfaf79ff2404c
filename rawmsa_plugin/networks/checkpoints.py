"""A checkpoint: NAME.safetensors with the weights, and NAME.json beside it with their configuration and checksum."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import from_table
from rawmsa_plugin._util.files import PathLike, write_whole
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint.config import JointConfig
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.paper.cmap import CmapConfig, CmapNetwork
from rawmsa_plugin.networks.paper.ss_rsa import SsRsaConfig, SsRsaNetwork

FORMAT_VERSION = 2
ARCHITECTURES: dict[str, tuple[Any, Any]] = {
    "joint": (JointNetwork, JointConfig),
    "ss-rsa": (SsRsaNetwork, SsRsaConfig),
    "cmap": (CmapNetwork, CmapConfig),
}


@dataclass(frozen=True, kw_only=True)
class Description:
    """The content of NAME.json. `network` is the architecture's name and its configuration.

    For shipped weights, `replaces` describes, by release, those that had the same name before.
    """

    format_version: int
    sha256: str
    trained_steps: int
    network: dict[str, Any]
    notes: dict[str, Any] = field(default_factory=dict)
    replaces: dict[str, Any] = field(default_factory=dict)

    def replaced(self, sha256: str | None) -> "Description | None":
        """The description of the replaced weights with this checksum, if any have it."""
        return next((Description(**each) for each in self.replaces.values() if each["sha256"] == sha256), None)


def build_network(table: Mapping[str, Any]) -> Network:
    """Return an untrained network from a table of its ``architecture`` and that architecture's settings."""
    settings = dict(table)
    if (architecture := settings.pop("architecture", None)) not in ARCHITECTURES:
        raise InputError(f"network.architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}")
    network_type, config_type = ARCHITECTURES[architecture]
    return network_type(from_table(config_type, settings, "network"))


def save_checkpoint(network: Network, path: PathLike, trained_steps: int, notes: dict[str, Any]) -> None:
    """Write the weights, in half precision, and their description."""
    state = {name: x.half() if x.is_floating_point() else x for name, x in network.state_dict().items()}
    if not all(x.isfinite().all() for x in state.values()):
        raise InputError(f"{path}: not written, because some weights are not finite; lower the learning rate")
    content = safetensors.torch.save({name: x.cpu().contiguous() for name, x in state.items()})
    architecture = next(name for name, (kind, _) in ARCHITECTURES.items() if kind is type(network))
    description = Description(
        format_version=FORMAT_VERSION,
        sha256=hashlib.sha256(content).hexdigest(),
        trained_steps=trained_steps,
        network={"architecture": architecture, **asdict(network.config)},
        notes=notes,
    )
    write_whole(path, content)
    write_whole(Path(path).with_suffix(".json"), json.dumps(asdict(description), indent=2) + "\n")


def read_description(path: PathLike) -> Description:
    """Read the description beside the weights at `path`."""
    path = Path(path).with_suffix(".json")
    try:
        table = json.loads(path.read_bytes())
        if table["format_version"] > FORMAT_VERSION:
            raise InputError(f"format version {table['format_version']} needs a newer release")
        return from_table(Description, table, "the description")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a checkpoint description that this release reads: {error}") from error


def load_checkpoint(path: PathLike) -> Network:
    """Return the trained network, in float32 on the CPU and ready to predict."""
    content, description = Path(path).read_bytes(), read_description(path)
    if hashlib.sha256(content).hexdigest() != description.sha256:
        raise InputError(f"{path}: the checksum differs from the one in its .json; the file is damaged or mismatched")
    if description.trained_steps < 1:
        raise InputError(f"{path}: these weights were never trained")
    with torch.random.fork_rng(devices=[]):  # the discarded initial weights must not use up the host's random numbers
        network = build_network(description.network)
    try:
        network.load_state_dict(safetensors.torch.load(content))
    except RuntimeError as error:
        raise InputError(f"{path}: the weights do not fit the network that its .json describes") from error
    return network.eval()
