"""The training loop, in one process or in each of torchrun's."""

import hashlib
import logging
import math
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
import torch.distributed as distributed
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.checkpoints import build_network, load_checkpoint, read_description, save_checkpoint
from rawmsa_plugin.networks.locations import RUN_MODEL
from rawmsa_plugin.training.batches import Batch, Sampler, collate
from rawmsa_plugin.training.losses import labels_for, total_loss
from rawmsa_plugin.training.optimizers import build_optimizers
from rawmsa_plugin.training.progress import STARTING_WEIGHTS, STATE, resume, save_progress, starting_weights
from rawmsa_plugin.training.recipe import Recipe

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
        torch.manual_seed(recipe.seed)
        self.network: Network = load_checkpoint(start_from) if start_from else build_network(recipe.network)
        origin = read_description(start_from) if start_from else None
        if origin and (replaced := origin.replaced(starting_weights(folder))):  # the run began under an earlier release
            origin, self.network = replaced, build_network(replaced.network)
        config = self.network.config
        if recipe.part:
            if not start_from:
                raise InputError(f"the recipe trains only the part {recipe.part!r}, so it needs --start-from")
            self.network.train_only(recipe.part)
        self.fine_tuning = start_from is not None and self.network.config == config  # no part is new
        self.network.to(device)
        self.earlier_steps = origin.trained_steps if origin else 0
        self.sampler = Sampler(train, recipe.sampling, self.network, fixed_shapes=recipe.compile)
        self.optimizers = build_optimizers(self.network, recipe.optimization)
        identity = {key: value for key, value in asdict(recipe).items() if key not in ("steps", "seconds")}
        identity["chains"] = hashlib.sha256("\n".join(chain.id for chain in [*train, *valid]).encode()).hexdigest()
        identity[STARTING_WEIGHTS] = origin and origin.sha256
        if (folder / RUN_MODEL).exists() and not (folder / STATE).exists():
            raise InputError(f"{folder} holds a model but no run to resume; use another folder")
        self.progress = resume(folder, identity, self.network, self.optimizers)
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
        if not progress.curves and self.fine_tuning:  # fine-tuning must beat the weights that it starts from
            self._validate(math.nan)
        done = self._share_done()
        while done < 1:
            losses.append(self._step(done))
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
                distributed.broadcast(agreed := torch.tensor(share, device=self.device), 0)
                share = agreed.item()
        return share

    def _loss(self, forward: nn.Module, batch: Batch) -> Tensor:
        batch = batch.to(self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            logits = forward(batch.tokens)
        return total_loss(logits, labels_for(batch, logits), self.recipe.optimization.contact_weight)

    def _step(self, done: float) -> Tensor:
        settings, step = self.recipe.optimization, self.progress.step
        rng = np.random.default_rng([self.recipe.seed, step, self.rank])
        torch.manual_seed(rng.integers(2**63))
        self.network.train()
        self.network.zero_grad()
        loss = self._loss(self.forward, self.sampler.draw(rng))
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        falling = 0.01 + (1 - done) / settings.decay if settings.decay else 1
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
        losses = []
        with torch.compiler.set_stance("force_eager"):
            for chain in self.valid:
                batch = collate([chain.cut(chain.alignment.letters[: self.sampler.max_rows])])
                losses.append(self._loss(self.network, batch).item())
        progress, loss = self.progress, float(np.mean(losses))
        best = min((row["valid_loss"] for row in progress.curves), default=math.inf)
        row = {"step": progress.step, "seconds": progress.seconds, "train_loss": train_loss, "valid_loss": loss}
        logger.info("step %d, %.0f s: loss %.4f in training, %.4f in validation", *row.values())
        if loss < best:
            if not progress.curves:  # a model is never on disk without a state beside it
                self._save(loss)
            notes = {"recipe": asdict(self.recipe), "training_chains": len(self.sampler.chains), "valid_loss": loss}
            save_checkpoint(self.network, self.folder / RUN_MODEL, self.earlier_steps + progress.step, notes)
        progress.curves.append(row)
        self._save(loss)

    def _save(self, latest_loss: float) -> None:
        if not math.isfinite(latest_loss):
            raise InputError(f"the loss is not finite at step {self.progress.step}; lower optimization.rate")
        if self.rank == 0:
            save_progress(self.folder, self.progress, self.network, self.optimizers)
