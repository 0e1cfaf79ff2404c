"""How far a run has come, kept in its folder so that a killed run goes on from there."""

import csv
import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch.optim import Optimizer

from rawmsa_hooks import InputError
from rawmsa_plugin._util.files import replacing, write_whole
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.checkpoints import network_table, read_description
from rawmsa_plugin.networks.locations import RUN_MODEL, checkpoint_files
from rawmsa_plugin.training.pieces import join_pieces

FORMAT_VERSION = 2
STATE, CURVES = "state.pt", "curves.csv"
CHAINS, STARTING_WEIGHTS = "chains", "starting weights"


@dataclass(kw_only=True)
class Progress:
    """A run's place.

    Attributes
    ----------
    identity
        What must not change between a run and its resumption: the recipe's settings, `CHAINS` and `STARTING_WEIGHTS`.
    earlier_steps
        The steps that the starting weights had had.
    curves
        One row for each validation.
    """

    identity: dict[str, Any]
    earlier_steps: int = 0
    step: int = 0
    seconds: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class SavedRun:
    """A run as its folder holds it. `network` is the table of its architecture, if the folder tells."""

    progress: Progress
    network: dict[str, Any] | None
    weights: dict[str, torch.Tensor]
    optimizers: list[dict[str, Any]]
    average: dict[str, torch.Tensor] | None


def save_run(
    folder: Path, progress: Progress, network: Network, optimizers: Sequence[Optimizer], average: Network | None
) -> None:
    """Write the state and the curves. `average` holds the running mean of the weights, if there is one."""
    state = {
        "format_version": FORMAT_VERSION,
        "progress": asdict(progress),
        "architecture": network_table(network),
        "network": network.state_dict(),
        "optimizers": [optimizer.state_dict() for optimizer in optimizers],
        "average": average and average.state_dict(),
    }
    with replacing(folder / STATE) as partial:
        torch.save(state, partial)
    if progress.curves:
        text = io.StringIO()
        writer = csv.DictWriter(text, progress.curves[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(progress.curves)
        write_whole(folder / CURVES, text.getvalue())


def read_run(folder: Path) -> SavedRun | None:
    """Return the run in a folder, or None if a new one may start there."""
    path = folder / STATE
    join_pieces(folder)
    if not path.exists():
        for other in (*checkpoint_files(folder / RUN_MODEL), folder / CURVES):
            if other.exists():
                raise InputError(f"{folder} holds {other.name} but no run to resume; use another folder")
        return None
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        version = state["format_version"]
    except Exception as error:  # PyTorch reports a damaged file through many types
        raise InputError(f"{path}: damaged or cut short, so the run cannot resume; use another folder") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: format version {version} needs a newer release")
    if version == 1:
        state = _from_version_1(state, folder)
    return SavedRun(
        Progress(**state["progress"]),
        state["architecture"],
        state["network"],
        state["optimizers"],
        state.get("average"),
    )


def _from_version_1(state: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Version 1 left the architecture and the earlier steps to the description of the run's best weights."""
    curves = state["progress"]["curves"]
    if not (curves and (folder / RUN_MODEL).exists()):
        return state | {"architecture": None}
    best = read_description(folder / RUN_MODEL)
    best_step = min(curves, key=lambda row: row["valid_loss"])["step"]
    progress = state["progress"] | {"earlier_steps": max(best.trained_steps - best_step, 0)}
    return state | {"architecture": best.network, "progress": progress}
