"""What every network offers to the trainer and to the inference pipeline."""

from typing import Any

import torch
from torch import nn

from rawmsa_hooks import InputError


class Network(nn.Module):
    """Alignment tokens in; logits out, by the names in `rawmsa_plugin.networks.heads`.

    Tokens are B x N x L uint8, with the query in row 0 and PAD after the real rows and columns. Residue logits are
    B x L x classes and pair logits B x L x L x classes. Those of `graphs` read backbones, and have no heads.
    """

    config: Any
    """The constructor's one argument, stored with each checkpoint."""
    heads: tuple[str, ...]
    max_rows: int
    """The most rows that a prediction uses unless the user says otherwise."""
    trains_on_added_stretches = False
    """Whether its training needs simulated tags, linkers and disorder."""
    trains_on_known = False
    """Whether its training needs simulated measurements, as a second argument of `forward`."""

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def compile_for_training(self) -> None:
        """Compile, for each shape of batch that comes, the layers that gain from it."""
        self.compile(dynamic=False)

    def train_only(self, part: str) -> None:
        """Freeze all but `part`, adding it if need be. From then on, `forward` returns that part's heads alone."""
        raise InputError(f"this network has no part {part!r}")
