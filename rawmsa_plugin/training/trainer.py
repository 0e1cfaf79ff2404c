"""The training loop, in one process or in each of torchrun's."""

import copy
import hashlib
import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.checkpoints import save_checkpoint
from rawmsa_plugin.networks.graphs.refiner import RefinerNetwork
from rawmsa_plugin.networks.graphs.rotamers import RotamerNetwork
from rawmsa_plugin.networks.locations import RUN_MODEL, checkpoint_files
from rawmsa_plugin.training.courses import AlignmentCourse, Course, batches_by_step, moved
from rawmsa_plugin.training.pieces import cut_into_pieces
from rawmsa_plugin.training.progress import CURVES, STATE, save_run
from rawmsa_plugin.training.recipe import Recipe
from rawmsa_plugin.training.refiner_course import RefinerCourse
from rawmsa_plugin.training.rotamer_course import RotamerCourse
from rawmsa_plugin.training.starting import start_run

_LAST_RATE = 0.01  # as a share of the recipe's
_SECONDS_BETWEEN_SAVES = 60
_AVERAGED_PART = 5  # early on, the running mean spans only the last fifth of the steps
_GRAPHS_A_CROP = 8  # at most, of one layer
logger = logging.getLogger(__name__)


class Trainer:
    """One run. It keeps in `folder` the weights with the lowest validation loss, the curves, and a state to resume.

    A step's batch and dropout depend only on the seed, the step and the process, so a resumed run that is bounded by
    steps ends where an unbroken one would.
    """

    def __init__(
        self,
        recipe: Recipe,
        train: Sequence[Chain],
        valid: Sequence[Chain],
        folder: Path,
        device: torch.device,
        start_from: Path | None = None,
    ) -> None:
        if not train or not valid:
            raise InputError(f"training needs chains to train on and to validate on, not {len(train)} and {len(valid)}")
        self.recipe, self.folder, self.device = recipe, folder, device
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        checksum = hashlib.sha256("\n".join(chain.id for chain in [*train, *valid]).encode()).hexdigest()
        start = start_run(recipe, checksum, folder, device, start_from)
        self.network, self.optimizers, self.progress, self.fine_tuning, stored_average = start
        self.course, self.chains = _course(self.network, recipe, train, valid, folder), len(train)
        self.average = copy.deepcopy(self.network) if recipe.optimization.average else None
        if self.average and stored_average:
            self.average.load_state_dict(stored_average)
        self.is_compiled = recipe.compile
        if recipe.compile:
            self._compile()
        self.forward: nn.Module = self.network
        if distributed.is_initialized():
            self.forward = nn.parallel.DistributedDataParallel(self.network)
        is_fast = device.type != "cpu" and has_fast_bfloat16(device)
        self.mixed = recipe.precision == "bfloat16" or (recipe.precision == "auto" and is_fast)

    def _compile(self) -> None:
        import torch._dynamo.config as dynamo

        dynamo.recompile_limit = max(dynamo.recompile_limit, _GRAPHS_A_CROP * len(self.recipe.sampling.crops))
        self.network.compile_for_training()

    @contextmanager
    def _kernels(self, compiled: bool) -> Iterator[None]:
        """Compiled kernels and tuned convolutions, which pay only for shapes that recur; or else plain ones."""
        if not self.recipe.compile:
            yield
            return
        was_tuning, torch.backends.cudnn.benchmark = torch.backends.cudnn.benchmark, compiled
        try:
            with torch.compiler.set_stance("default" if compiled else "force_eager"):
                yield
        finally:
            torch.backends.cudnn.benchmark = was_tuning

    def run(self) -> Path:
        """Train until the recipe's bound, and return the path of the best weights."""
        progress, losses = self.progress, []
        began, saved = time.monotonic() - progress.seconds, progress.seconds
        if self.fine_tuning:  # fine-tuning must beat the weights that it starts from
            self._validate(math.nan)
        done = self._share_done()
        batches = batches_by_step(self.course, self.recipe.seed, self.rank, progress.step, self.device)
        while done < 1:
            losses.append(self._step(*next(batches), done))
            progress.step, progress.seconds = progress.step + 1, time.monotonic() - began
            done = self._share_done()
            if done >= 1 or progress.step % self.recipe.validate_every == 0:
                self._validate(torch.stack(losses).mean().item())
                losses, saved = [], progress.seconds
            elif progress.seconds > saved + _SECONDS_BETWEEN_SAVES:
                self._save(torch.stack(losses).mean().item())
                saved = progress.seconds
        return self.folder / RUN_MODEL

    def _share_done(self) -> float:
        share = self.progress.step / (self.recipe.steps or math.inf)
        if self.recipe.seconds:
            share = max(share, self.progress.seconds / self.recipe.seconds)
            if distributed.is_initialized():  # the clocks differ, and every process must stop at the same step
                agreed = torch.tensor(share, device=self.device)
                distributed.broadcast(agreed, 0)
                share = agreed.item()
        return share

    def _loss(self, forward: nn.Module, batch: Any) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            return self.course.loss(forward, moved(batch, self.device))

    def _step(self, batch: Any, dropout_seed: int, done: float) -> Tensor:
        settings, step = self.recipe.optimization, self.progress.step
        torch.manual_seed(dropout_seed)
        self.network.train()
        loss = self._gradients(batch)
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        falling = _LAST_RATE + (1 - done) / settings.decay if settings.decay else 1
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = settings.rate * min(1, (step + 1) / (settings.warmup + 1), falling)
            optimizer.step()
        if self.average:
            means, latest = ([each.data for each in network.parameters()] for network in (self.average, self.network))
            torch._foreach_lerp_(means, latest, 1 / min(settings.average, 1 + step / _AVERAGED_PART))
        return loss

    def _gradients(self, batch: Any) -> Tensor:
        """Return the loss. If compiling fails, the run goes on with plain kernels, since its time may be short."""
        self.network.zero_grad()
        try:
            with self._kernels(self.is_compiled):
                loss = self._loss(self.forward, batch)
                loss.backward()
        except Exception as error:
            if not self.is_compiled:
                raise
            logger.warning("compiling failed, so plain kernels are used: %s", describe(error)[:300])
            self.is_compiled = False
            return self._gradients(batch)
        return loss.detach()

    @torch.no_grad()
    def _validate(self, train_loss: float) -> None:
        """Each process takes its share of the chains. The first calibrates on its own share, and saves."""
        network, processes = (
            (self.average or self.network).eval(),
            distributed.get_world_size() if distributed.is_initialized() else 1,
        )
        batches = islice(self.course.validation(), self.rank, None, processes)
        with self._kernels(compiled=False):
            losses = [self._loss(network, batch).item() for batch in batches]
        if processes > 1:
            shares: list[Any] = [None] * processes
            distributed.all_gather_object(shares, losses)
            losses = [loss for share in shares for loss in share]
        if self.rank != 0:
            return
        progress, loss = self.progress, float(np.mean(losses))
        best = min((row["valid_loss"] for row in progress.curves), default=math.inf)
        row = {"step": progress.step, "seconds": progress.seconds, "train_loss": train_loss, "valid_loss": loss}
        logger.info("step %d, %.0f s: loss %.4f in training, %.4f in validation", *row.values())
        if loss < best:
            if not progress.curves:  # a model is never on disk without a state beside it
                self._save(loss)
            network.config = self.course.calibrated()
            notes = {
                "recipe": msgspec.to_builtins(self.recipe),
                "training_chains": self.chains,
                "valid_loss": loss,
            }
            save_checkpoint(network, self.folder / RUN_MODEL, progress.earlier_steps + progress.step, notes)
        progress.curves.append(row)
        self._save(loss)

    def _save(self, latest_loss: float) -> None:
        if not math.isfinite(latest_loss):
            raise InputError(f"the loss is not finite at step {self.progress.step}; lower optimization.rate")
        if self.rank == 0:
            save_run(self.folder, self.progress, self.network, self.optimizers, self.average)
            if self.recipe.pieces:
                cut_into_pieces(
                    self.folder, [STATE, CURVES, *(each.name for each in checkpoint_files(Path(RUN_MODEL)))]
                )


def _course(network: Network, recipe: Recipe, train: Sequence[Chain], valid: Sequence[Chain], folder: Path) -> Course:
    if isinstance(network, RefinerNetwork):
        return RefinerCourse(network, recipe, train, valid, folder)
    if isinstance(network, RotamerNetwork):
        return RotamerCourse(network, recipe, train, valid, folder)
    return AlignmentCourse(network, recipe, train, valid)
