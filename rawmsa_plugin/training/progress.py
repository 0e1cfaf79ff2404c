"""How far a run has come, kept on disk so that a killed run goes on from there."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import replacing, write_whole

FORMAT_VERSION = 1
STATE, CURVES = "state.pt", "curves.csv"
STARTING_WEIGHTS = "starting weights"


@dataclass(kw_only=True)
class Progress:
    """`identity` holds what must not change between a run and its resumption. `curves` has a row a validation."""

    identity: dict[str, Any]
    step: int = 0
    seconds: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)


def save_progress(folder: Path, progress: Progress, network: nn.Module, optimizers: Sequence[Optimizer]) -> None:
    """Write the state and the curves."""
    state = {
        "format_version": FORMAT_VERSION,
        "progress": asdict(progress),
        "network": network.state_dict(),
        "optimizers": [optimizer.state_dict() for optimizer in optimizers],
    }
    with replacing(folder / STATE) as partial:
        torch.save(state, partial)
    if progress.curves:
        writer = csv.DictWriter(text := io.StringIO(), progress.curves[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(progress.curves)
        write_whole(folder / CURVES, text.getvalue())


def resume(folder: Path, identity: dict[str, Any], network: nn.Module, optimizers: Sequence[Optimizer]) -> Progress:
    """Restore the network and the optimisers from the run in `folder`, if there is one."""
    if not (state := _read_state(folder)):
        return Progress(identity=identity)
    progress = Progress(**state["progress"])
    if changed := [key for key, value in progress.identity.items() if identity.get(key) != value]:
        raise InputError(f"{folder} holds a run that differs in its {' and '.join(changed)}; use another folder")
    network.load_state_dict(state["network"])
    for optimizer, stored in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(stored)
    return progress


def starting_weights(folder: Path) -> str | None:
    """The checksum of the weights that the run in `folder` fine-tunes, if there is such a run."""
    return state["progress"]["identity"][STARTING_WEIGHTS] if (state := _read_state(folder)) else None


def _read_state(folder: Path) -> dict[str, Any]:
    if not (folder / STATE).exists():
        return {}
    state: dict[str, Any] = torch.load(folder / STATE, map_location="cpu", weights_only=True)
    if state["format_version"] > FORMAT_VERSION:
        raise InputError(f"{folder / STATE}: format version {state['format_version']} needs a newer release")
    return state
