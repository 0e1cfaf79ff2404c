"""A checkpoint: NAME.safetensors with the weights, and NAME.json beside it with their configuration and checksum."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import from_table
from rawmsa_plugin._util.files import replacing, write_whole
from rawmsa_plugin._util.guard import PathLike, refuse_overwriting
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.graphs.layers import GraphConfig
from rawmsa_plugin.networks.graphs.refiner import RefinerConfig, RefinerNetwork
from rawmsa_plugin.networks.graphs.rotamers import RotamerNetwork
from rawmsa_plugin.networks.joint.config import JointConfig
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.paper.cmap import CmapConfig, CmapNetwork
from rawmsa_plugin.networks.paper.ss_rsa import SsRsaConfig, SsRsaNetwork
from rawmsa_plugin.networks.regions import RegionsConfig, RegionsNetwork

FORMAT_VERSION = 3
ARCHITECTURES: dict[str, tuple[Any, Any]] = {
    "joint": (JointNetwork, JointConfig),
    "regions": (RegionsNetwork, RegionsConfig),
    "ss-rsa": (SsRsaNetwork, SsRsaConfig),
    "cmap": (CmapNetwork, CmapConfig),
    "refiner": (RefinerNetwork, RefinerConfig),
    "rotamers": (RotamerNetwork, GraphConfig),
}


class Description(msgspec.Struct, frozen=True, kw_only=True):
    """The content of NAME.json. `network` is the architecture's name and its configuration."""

    format_version: int
    sha256: str
    trained_steps: int
    network: dict[str, Any]
    notes: dict[str, Any] = {}


def build_network(table: Mapping[str, Any]) -> Network:
    """Return an untrained network from a table of its ``architecture`` and that architecture's settings."""
    settings = dict(table)
    architecture = settings.pop("architecture", None)
    if architecture not in ARCHITECTURES:
        raise InputError(f"network.architecture must be one of {', '.join(ARCHITECTURES)}, not {architecture!r}")
    network_type, config_type = ARCHITECTURES[architecture]
    return network_type(from_table(config_type, settings, "network")).float()


def network_table(network: Network) -> dict[str, Any]:
    """The table from which `build_network` builds a network like this one."""
    architecture = next(name for name, (kind, _) in ARCHITECTURES.items() if kind is type(network))
    return {"architecture": architecture, **msgspec.to_builtins(network.config)}


def save_checkpoint(network: Network, path: PathLike, trained_steps: int, notes: dict[str, Any]) -> None:
    """Write the weights, in half precision, and their description.

    Two files cannot be replaced in one step. So the new description waits beside the old one until the weights are in
    place, and after a crash `read_description` takes whichever fits them.
    """
    state = {name: x.half() if x.is_floating_point() else x for name, x in network.state_dict().items()}
    if not all(x.isfinite().all() for x in state.values()):
        raise InputError(f"{path}: not written, because some weights are not finite; lower the learning rate")
    content = safetensors.torch.save({name: x.cpu().contiguous() for name, x in state.items()})
    description = Description(
        format_version=FORMAT_VERSION,
        sha256=hashlib.sha256(content).hexdigest(),
        trained_steps=trained_steps,
        network=network_table(network),
        notes=notes,
    )
    text = json.dumps(msgspec.to_builtins(description), indent=2) + "\n"
    path = Path(path)
    refuse_overwriting(path, path.with_suffix(".json"))
    if _is_pending(path):
        _pending(path).replace(path.with_suffix(".json"))
    with replacing(path) as partial:
        partial.write_bytes(content)
        write_whole(_pending(path), text)
    write_whole(path.with_suffix(".json"), text)
    _pending(path).unlink()


def _pending(weights: Path) -> Path:
    return weights.with_name(f".{weights.stem}.next.json")


def _is_pending(weights: Path) -> bool:
    """Whether a save stopped after it had replaced the weights."""
    if not (_pending(weights).exists() and weights.exists()):
        return False
    return _parse(_pending(weights)).sha256 == hashlib.sha256(weights.read_bytes()).hexdigest()


def read_description(path: PathLike) -> Description:
    """Read the description of the weights at `path`."""
    path = Path(path)
    return _parse(_pending(path) if _is_pending(path) else path.with_suffix(".json"))


def _parse(path: Path) -> Description:
    try:
        table = json.loads(path.read_bytes())
        if table["format_version"] > FORMAT_VERSION:
            raise InputError(f"format version {table['format_version']} needs a newer release")
        return from_table(Description, table, "description")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: not a checkpoint description that this release reads: {error}") from error


def load_checkpoint(path: PathLike) -> Network:
    """Return the trained network, in float32 on the CPU and ready to predict."""
    content, description = Path(path).read_bytes(), read_description(path)
    if hashlib.sha256(content).hexdigest() != description.sha256:
        raise InputError(f"{path}: the checksum differs from the one in its .json; the file is damaged or mismatched")
    if description.trained_steps < 1:
        raise InputError(f"{path}: these weights were never trained")
    # The caller's modes must not shape the weights, and the discarded initial ones must not use up its random numbers.
    with torch.inference_mode(False), torch.device("cpu"), torch.random.fork_rng(devices=[]):
        network = build_network(description.network)
        try:
            network.load_state_dict(safetensors.torch.load(content))
        except RuntimeError as error:
            raise InputError(f"{path}: the weights do not fit the network that its .json describes") from error
    return network.eval()
