"""What every network offers to the trainer and to the providers."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.similarity import effective_depth
from rawmsa_plugin.msa.tokens import Tokens


class Inference(NamedTuple):
    """Class probabilities by head, without a batch axis; and the number and effective depth of the rows used."""

    heads: dict[str, Tensor]
    rows: int
    depth: float


class Network(nn.Module, ABC):
    """Alignment tokens in; logits out, by the names in `rawmsa_plugin.networks.heads`.

    Tokens are B x N x L uint8, with the query in row 0 and PAD after the real rows and columns. Residue logits are
    B x L x classes and pair logits B x L x L x classes.
    """

    config: Any
    """A frozen dataclass: the constructor's one argument, stored with each checkpoint."""
    heads: tuple[str, ...]
    max_rows: int
    """The most rows that a prediction uses unless the user says otherwise."""
    finds_loose = False
    """Whether it tells tags, linkers and disorder from ordered residues. Its training must then show it some."""

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return next(self.parameters()).device

    def train_only(self, part: str) -> None:
        """Freeze all but `part`, adding it if need be. From then on, `forward` returns that part's heads alone."""
        raise InputError(f"this network has no part {part!r}")

    def infer(self, tokens: Tokens, max_rows: int, quick: bool = False) -> Inference:
        """Predict from an N x L alignment, by default from its first rows. `quick` skips any pair stage."""
        rows = tokens[: min(max_rows, self.max_rows)]
        logits = self(torch.from_numpy(rows).to(self.device)[None])
        return Inference({name: each[0].softmax(-1) for name, each in logits.items()}, len(rows), effective_depth(rows))

    @abstractmethod
    def working_bytes(self, rows: int, length: int, quick: bool = False) -> int:
        """Estimate the peak memory of `infer`, its results included."""
