"""The training loop, in one process or in each of torchrun's."""

import hashlib
import logging
import math
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.checkpoints import save_checkpoint
from rawmsa_plugin.networks.locations import RUN_MODEL
from rawmsa_plugin.networks.regions import RegionsNetwork
from rawmsa_plugin.training.batches import Batch, collate
from rawmsa_plugin.training.calibrating import calibrate_regions
from rawmsa_plugin.training.losses import labels_for, total_loss
from rawmsa_plugin.training.progress import save_run
from rawmsa_plugin.training.recipe import Recipe
from rawmsa_plugin.training.sampling import Sampler, batches_by_step
from rawmsa_plugin.training.starting import start_run

_LAST_RATE = 0.01  # as a share of the recipe's
_SECONDS_BETWEEN_SAVES = 60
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
        self.recipe, self.valid, self.folder, self.device = recipe, valid, folder, device
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0
        checksum = hashlib.sha256("\n".join(chain.id for chain in [*train, *valid]).encode()).hexdigest()
        self.network, self.optimizers, self.progress, self.fine_tuning = start_run(
            recipe, checksum, folder, device, start_from
        )
        self.sampler = Sampler(train, recipe.sampling, self.network, fixed_shapes=recipe.compile)
        self.forward: nn.Module = self.network
        if distributed.is_initialized():
            self.forward = nn.parallel.DistributedDataParallel(self.network)
        if recipe.compile:
            self.forward.compile(dynamic=False, mode="reduce-overhead")
        self.mixed = recipe.precision == "bfloat16" or (recipe.precision == "auto" and device.type == "cuda")

    def run(self) -> Path:
        """Train until the recipe's bound, and return the path of the best weights."""
        progress, losses = self.progress, []
        began, saved = time.monotonic() - progress.seconds, progress.seconds
        if self.fine_tuning:  # fine-tuning must beat the weights that it starts from
            self._validate(math.nan)
        done = self._share_done()
        batches = batches_by_step(self.sampler, self.recipe.seed, self.rank, progress.step, self.device)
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

    def _logits(self, forward: nn.Module, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The logits of a batch, and its labels."""
        batch = batch.to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            logits = forward(batch.tokens) if batch.known is None else forward(batch.tokens, batch.known)
        return logits, labels_for(batch, logits)

    def _step(self, batch: Batch, dropout_seed: int, done: float) -> Tensor:
        settings, step = self.recipe.optimization, self.progress.step
        torch.manual_seed(dropout_seed)
        self.network.train()
        self.network.zero_grad()
        loss = total_loss(*self._logits(self.forward, batch), settings.contact_weight)
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        falling = _LAST_RATE + (1 - done) / settings.decay if settings.decay else 1
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = settings.rate * min(1, (step + 1) / (settings.warmup + 1), falling)
            optimizer.step()
        return loss.detach()

    @torch.no_grad()
    def _validate(self, train_loss: float) -> None:
        if self.rank != 0:
            return
        self.network.eval()
        losses, outcomes = [], []
        calibrates = isinstance(self.network, RegionsNetwork)
        with torch.compiler.set_stance("force_eager"):
            for batch in self._validation_batches():
                logits, labels = self._logits(self.network, batch)
                losses.append(total_loss(logits, labels, self.recipe.optimization.contact_weight).item())
                if calibrates:
                    outcomes.append((logits, labels))
        progress, loss = self.progress, float(np.mean(losses))
        best = min((row["valid_loss"] for row in progress.curves), default=math.inf)
        row = {"step": progress.step, "seconds": progress.seconds, "train_loss": train_loss, "valid_loss": loss}
        logger.info("step %d, %.0f s: loss %.4f in training, %.4f in validation", *row.values())
        if loss < best:
            if not progress.curves:  # a model is never on disk without a state beside it
                self._save(loss)
            if calibrates:
                self.network.config = calibrate_regions(self.network.config, outcomes)
            notes = {
                "recipe": msgspec.to_builtins(self.recipe),
                "training_chains": len(self.sampler.chains),
                "valid_loss": loss,
            }
            save_checkpoint(self.network, self.folder / RUN_MODEL, progress.earlier_steps + progress.step, notes)
        progress.curves.append(row)
        self._save(loss)

    def _validation_batches(self) -> Iterator[Batch]:
        """Each chain whole; or for steering, which needs simulated measurements, the same draws each time."""
        if not self.network.trains_on_known:
            return (collate([chain.cut(chain.alignment.letters[: self.sampler.max_rows])]) for chain in self.valid)
        sampler = Sampler(self.valid, self.recipe.sampling, self.network, fixed_shapes=False)
        return (sampler.draw(np.random.default_rng(draw)) for draw in range(len(self.valid)))

    def _save(self, latest_loss: float) -> None:
        if not math.isfinite(latest_loss):
            raise InputError(f"the loss is not finite at step {self.progress.step}; lower optimization.rate")
        if self.rank == 0:
            save_run(self.folder, self.progress, self.network, self.optimizers)
