"""What a network is trained on and scored by. The trainer knows only `Course`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from rawmsa_plugin._util.resources import usable_cores
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.regions import RegionsNetwork
from rawmsa_plugin.training.batches import Batch, collate
from rawmsa_plugin.training.calibrating import TemperatureFit, calibrate_regions
from rawmsa_plugin.training.losses import labels_for, total_loss
from rawmsa_plugin.training.recipe import Recipe
from rawmsa_plugin.training.sampling import Sampler

_MOST_LOADERS, _LONGEST_WITH_PAIRS = 6, 384


class Course(Protocol):
    """Batches are tuples of tensors, of such tuples and of None."""

    def draw(self, rng: np.random.Generator) -> Any:
        """The training batch that `rng` decides."""

    def validation(self) -> Iterator[Any]:
        """The same batches each time."""

    def loss(self, forward: nn.Module, batch: Any) -> Tensor:
        """The loss of a batch that is on the network's device."""

    def calibrated(self) -> Any:
        """The network's configuration, fitted to the losses that were computed since `validation` was called."""


class AlignmentCourse:
    """The networks that read an alignment learn classes of residues and of pairs."""

    def __init__(self, network: Network, recipe: Recipe, train: Sequence[Chain], valid: Sequence[Chain]) -> None:
        self.network, self.recipe, self.valid = network, recipe, valid
        self.sampler = Sampler(train, recipe.sampling, network, fixed_shapes=recipe.compile)
        self._outcomes: list[tuple[dict[str, Tensor], dict[str, Tensor]]] = []
        self._temperatures = TemperatureFit()
        self._total_loss = torch.compile(total_loss, dynamic=False) if recipe.compile else total_loss

    def draw(self, rng: np.random.Generator) -> Batch:
        return self.sampler.draw(rng)

    def validation(self) -> Iterator[Batch]:
        """Each chain, as far as pairs fit in memory; or for steering, which needs measurements, the same draws."""
        self._outcomes, self._temperatures = [], TemperatureFit()
        if not self.network.trains_on_known:
            span = slice(_LONGEST_WITH_PAIRS if {"dist", "contact"} & set(self.network.heads) else None)
            return (
                collate([chain.cut(chain.alignment.letters[: self.sampler.max_rows, span], span)])
                for chain in self.valid
            )
        sampler = Sampler(self.valid, self.recipe.sampling, self.network, fixed_shapes=False)
        return (sampler.draw(np.random.default_rng(draw)) for draw in range(len(self.valid)))

    def loss(self, forward: nn.Module, batch: Batch) -> Tensor:
        logits = forward(batch.tokens) if batch.known is None else forward(batch.tokens, batch.known)
        with torch.autocast(batch.tokens.device.type, enabled=False):
            labels, is_validation = labels_for(batch, logits), not torch.is_grad_enabled()
            if isinstance(self.network, RegionsNetwork) and is_validation:
                self._outcomes.append((logits, labels))
            elif isinstance(self.network, JointNetwork) and self.recipe.part in (None, "trunk") and is_validation:
                self._temperatures.add(logits, labels)
            return self._total_loss(logits, labels, self.recipe.optimization.contact_weight)

    def calibrated(self) -> Any:
        config = self.network.config
        return calibrate_regions(config, self._outcomes) if self._outcomes else self._temperatures.applied_to(config)


def moved(batch: Any, device: torch.device) -> Any:
    """A batch on `device`."""
    if isinstance(batch, tuple):
        return type(batch)(*(moved(each, device) for each in batch))
    return batch if batch is None else batch.to(device, non_blocking=True)


class _Steps(Dataset[tuple[Any, int]]):
    def __init__(self, course: Course, seed: int, rank: int) -> None:
        self.course, self.seed, self.rank = course, seed, rank

    def __getitem__(self, step: int) -> tuple[Any, int]:
        rng = np.random.default_rng([self.seed, step, self.rank])
        dropout_seed = int(rng.integers(2**63))
        return self.course.draw(rng), dropout_seed


def batches_by_step(
    course: Course, seed: int, rank: int, first_step: int, device: torch.device
) -> Iterator[tuple[Any, int]]:
    """Yield each step's batch and the seed of its dropout. For a GPU, other processes draw them ahead of time."""
    on_gpu = device.type == "cuda"
    # Only forked processes share the chains, and need no copy of the network.
    loaders = min(usable_cores() - 1, _MOST_LOADERS) if on_gpu and sys.platform == "linux" else 0
    loader = DataLoader(
        _Steps(course, seed, rank),
        batch_size=None,
        sampler=range(first_step, sys.maxsize),
        num_workers=loaders,
        multiprocessing_context="fork" if loaders else None,
        pin_memory=on_gpu,
        generator=torch.Generator(),
    )
    return iter(loader)
