"""What every network offers to the trainer and to the providers."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from rawmsa_plugin.tokens import Tokens


class Network(nn.Module, ABC):
    """Alignment tokens in; logits out, by the names in `rawmsa_plugin.heads`.

    Tokens are B x N x L uint8, with the query in row 0 and PAD after the real rows and columns. Residue logits are
    B x L x classes and pair logits B x L x L x classes.
    """

    config: Any
    """A frozen dataclass: the constructor's one argument, stored with each checkpoint."""
    heads: tuple[str, ...]
    max_rows: int
    """The most rows that a prediction uses unless the user says otherwise."""

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def choose_rows(self, tokens: Tokens, max_rows: int) -> Tokens:
        """Return the rows of an N x L alignment to predict from: by default, the first ones."""
        return tokens[: min(max_rows, self.max_rows)]

    def infer(self, tokens: Tensor) -> dict[str, Tensor]:
        """Return class probabilities, without a batch axis, for one N x L alignment."""
        return {name: logits[0].float().softmax(-1) for name, logits in self(tokens[None]).items()}

    @abstractmethod
    def working_bytes(self, rows: int, length: int) -> int:
        """Estimate the peak memory of `infer`, its results included."""
