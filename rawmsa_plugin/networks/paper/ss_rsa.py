"""The paper's SS-RSA network, and its PSSM and one-hot controls."""

from typing import Annotated, Literal

import msgspec
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_plugin._util.configs import Config, Count, Share, Size
from rawmsa_plugin.msa.tokens import GAP, PAD
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.heads import RESIDUE_HEADS
from rawmsa_plugin.networks.paper.columns import ColumnStages

COLUMNS_AT_ONCE = 1024


class SsRsaConfig(Config, frozen=True, kw_only=True):
    """The defaults are the paper's. With `window` 0 the LSTMs read the whole chain once, not a window a residue."""

    heads: Annotated[tuple[Literal["ss3", "rsa4"], ...], msgspec.Meta(min_length=1)] = ("ss3",)
    input: Literal["raw", "one-hot", "pssm"] = "raw"
    depth: Size = 100
    embedding: Size = 14
    kernel: Size = 10
    pool: Size = 10
    window: Count = 31
    hidden: Size = 350
    lstm_layers: Size = 2
    dense: tuple[Size, ...] = (50, 20)
    dropout: Share = 0.4


class Pssm(nn.Module):
    """Each column's log frequencies and gap share: the control that has no embedding and no column stage."""

    features = GAP + 1

    def forward(self, tokens: Tensor) -> Tensor:
        counts = (tokens[..., None] == torch.arange(GAP + 1, device=tokens.device)).sum(1).float()
        residues, gaps = counts[..., :GAP], counts[..., GAP:]
        frequencies = (residues + 0.2) / (residues + 0.2).sum(-1, keepdim=True)
        return torch.cat([(GAP * frequencies).log(), gaps / counts.sum(-1, keepdim=True).clamp(min=1)], -1)


class SsRsaNetwork(Network):
    """Column features, bidirectional LSTMs whose two directions are averaged, and three dense layers."""

    def __init__(self, config: SsRsaConfig) -> None:
        super().__init__()
        self.config, self.heads, self.max_rows = config, config.heads, config.depth
        self.columns = self._column_stage(config)
        self.norm = nn.LayerNorm(self.columns.features)
        sizes = [self.columns.features] + [config.hidden] * (config.lstm_layers - 1)
        self.lstms = nn.ModuleList(nn.LSTM(size, config.hidden, batch_first=True, bidirectional=True) for size in sizes)
        self.drop = nn.Dropout(config.dropout)
        self.dense = nn.Sequential()
        width = config.hidden * max(config.window, 1)
        for size in config.dense:
            self.dense.extend([nn.Linear(width, size), nn.ReLU()])
            width = size
        self.head = nn.Linear(width, sum(RESIDUE_HEADS[name] for name in config.heads))

    @staticmethod
    def _column_stage(config: SsRsaConfig) -> Pssm | ColumnStages:
        if config.input == "pssm":
            return Pssm()
        one_hot = config.input == "one-hot"
        stage = ColumnStages(config.depth, PAD + 1 if one_hot else config.embedding, config.kernel, [config.pool])
        if one_hot:
            stage.embed = nn.Embedding.from_pretrained(torch.eye(PAD + 1), freeze=True)
        return stage

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        window = self.config.window
        tokens = F.pad(tokens[:, : self.max_rows], (window // 2, max(window - 1, 0) // 2), value=PAD)
        x = self.norm(torch.cat([self.columns(part) for part in tokens.split(COLUMNS_AT_ONCE, 2)], 1))
        if window:
            windows = x.unfold(1, window, 1).mT  # B L window features
            parts = windows.flatten(0, 1).split(COLUMNS_AT_ONCE)
            x = torch.cat([self._recur(part).flatten(1) for part in parts]).unflatten(0, windows.shape[:2])
        else:
            x = self._recur(x)
        logits = self.head(self.dense(x)).split([RESIDUE_HEADS[name] for name in self.heads], -1)
        return dict(zip(self.heads, logits, strict=True))

    def _recur(self, x: Tensor) -> Tensor:
        for lstm in self.lstms:
            x = self.drop(lstm(x)[0].unflatten(-1, (2, -1)).mean(-2))
        return x
