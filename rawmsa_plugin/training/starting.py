"""Build the network and the optimisers of a new run, or restore those of a saved one."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import torch
from torch.optim import Optimizer

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import from_table
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.checkpoints import build_network, load_checkpoint, read_description
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.networks.regions import RegionsNetwork
from rawmsa_plugin.training.optimizers import build_optimizers
from rawmsa_plugin.training.progress import CHAINS, STARTING_WEIGHTS, Progress, SavedRun, read_run
from rawmsa_plugin.training.recipe import Recipe


class Start(NamedTuple):
    """Where training starts. `is_trained` says that every part of the network already has trained weights."""

    network: Network
    optimizers: list[Optimizer]
    progress: Progress
    is_trained: bool
    average: dict[str, torch.Tensor] | None = None


def start_run(
    recipe: Recipe, chains_checksum: str, folder: Path, device: torch.device, start_from: Path | None
) -> Start:
    """Resume the run in `folder`, which needs nothing outside it, or else begin one."""
    torch.manual_seed(recipe.seed)
    origin = read_description(start_from) if start_from else None
    identity = _settings(recipe) | {CHAINS: chains_checksum, STARTING_WEIGHTS: origin and origin.sha256}
    saved = read_run(folder)
    if saved:
        _refuse_another_run(folder, saved, identity, start_from)
    if saved and saved.network:
        network, is_trained = build_network(saved.network), False
    else:
        network, is_trained = _first_network(recipe, start_from)
    if recipe.part:
        before = network.config
        network.train_only(recipe.part)
        is_trained &= network.config == before
    if recipe.recycle or recipe.sampling.steered:
        if not isinstance(network, JointNetwork) or recipe.part not in (None, "trunk"):
            raise InputError("recycle and sampling.steered are for training the trunk or the whole of `joint`")
        network.train_also(steering=recipe.sampling.steered > 0, recycling=recipe.recycle)
    if recipe.optimization.dropout is not None:
        for layer in network.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = recipe.optimization.dropout
    optimizers = build_optimizers(network.to(device), recipe.optimization)
    if not saved:
        progress = Progress(identity=identity, earlier_steps=origin.trained_steps if origin else 0)
        return Start(network, optimizers, progress, is_trained)
    network.load_state_dict(saved.weights)
    for optimizer, stored in zip(optimizers, saved.optimizers, strict=True):
        optimizer.load_state_dict(stored)
    return Start(network, optimizers, saved.progress, is_trained=False, average=saved.average)


def _first_network(recipe: Recipe, start_from: Path | None) -> tuple[Network, bool]:
    is_regions = recipe.network.get("architecture") == "regions"
    if start_from is None:
        if recipe.part or is_regions:
            raise InputError("the recipe builds on the trained layers of `joint`, so it needs --start-from")
        return build_network(recipe.network), False
    trained = load_checkpoint(start_from)
    if is_regions and isinstance(trained, JointNetwork):
        untrained: RegionsNetwork = build_network(recipe.network)  # type: ignore[assignment]
        return untrained.on_trunk_of(trained), False
    return trained, True


def _settings(recipe: Recipe) -> dict[str, Any]:
    """The recipe without its bounds, which a resumed run may change."""
    return {key: value for key, value in msgspec.to_builtins(recipe).items() if key not in ("steps", "seconds")}


def _refuse_another_run(folder: Path, saved: SavedRun, identity: dict[str, Any], start_from: Path | None) -> None:
    stored = dict(saved.progress.identity)
    earlier = {key: stored.pop(key) for key in (CHAINS, STARTING_WEIGHTS)}
    earlier |= _settings(from_table(Recipe, stored | {"steps": 1}, "the saved recipe"))  # with later settings' defaults
    if earlier[STARTING_WEIGHTS] and (start_from is None or start_from.parent == SHIPPED):
        del earlier[STARTING_WEIGHTS]  # a later release may ship other weights under the same name
    changed = [key for key, value in earlier.items() if identity[key] != value]
    if changed:
        raise InputError(f"{folder} holds a run that differs in its {' and '.join(changed)}; use another folder")
