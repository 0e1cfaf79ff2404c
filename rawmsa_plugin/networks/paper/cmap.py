"""The paper's contact network, CMAP."""

import torch
from torch import Tensor, nn

from rawmsa_plugin._util.configs import Config, Count, Size, Sizes
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.coupling import outer_product, remove_background
from rawmsa_plugin.networks.layers import one_hot
from rawmsa_plugin.networks.paper.columns import ColumnStages


class CmapConfig(Config, frozen=True, kw_only=True):
    """The defaults are within the paper's ranges.

    Two settings go beyond the paper. `dilations` are dealt in turn to the square convolutions. A `correlation` above 0
    is the size of a second embedding, whose outer product is summed over the rows before any pooling.
    """

    depth: Size = 100
    embedding: Size = 16
    kernel: Size = 3
    pools: Sizes = (2, 2, 2, 2)
    layers: Count = 10
    filters: Size = 32
    width: Size = 3
    skips: bool = True
    dilations: Sizes = (1,)
    correlation: Count = 0


class RowCorrelation(nn.Module):
    """For each pair of columns, the correlations of their embedded letters down the rows, and their strength."""

    def __init__(self, embedding: int) -> None:
        super().__init__()
        self.embed = nn.Linear(PAD, embedding, bias=False)

    def forward(self, tokens: Tensor) -> Tensor:
        length, real = tokens.shape[2], (tokens != PAD)[..., None]
        x = self.embed(one_hot(tokens))  # B N L embedding
        rows = real.sum(1, keepdim=True).clamp(min=1)
        x = (x - x.sum(1, keepdim=True) / rows) * real
        x = x * (x.square().sum((1, 3), keepdim=True) + 0.02 * rows.float()).rsqrt()
        product = outer_product(x, x)
        off_diagonal = 1 - torch.eye(length, dtype=x.dtype, device=tokens.device)
        strength = remove_background(torch.linalg.vector_norm(product, dim=-1) * off_diagonal)
        return torch.cat([16 * product, 32 * strength[..., None]], -1) * off_diagonal[..., None]


class CmapNetwork(Network):
    """Column stages, an outer product, then square convolutions with batch norm and ReLU."""

    heads = ("contact",)

    def __init__(self, config: CmapConfig) -> None:
        super().__init__()
        self.config, self.max_rows = config, config.depth
        self.columns = ColumnStages(config.depth, config.embedding, config.kernel, config.pools)
        self.norm = nn.LayerNorm(self.columns.features)
        self.correlation = RowCorrelation(config.correlation) if config.correlation else None
        self.channels = self.columns.features + (config.correlation**2 + 1 if config.correlation else 0)
        self.project = nn.Linear(self.channels, config.filters)
        self.squares = nn.ModuleList()
        for layer in range(config.layers):
            dilation = config.dilations[layer % len(config.dilations)]
            convolution = nn.Conv2d(config.filters, config.filters, config.width, 1, "same", dilation, bias=False)
            self.squares.append(nn.Sequential(nn.BatchNorm2d(config.filters), nn.ReLU(inplace=True), convolution))
        self.head = nn.Linear(config.filters, 2)

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        tokens = tokens[:, : self.max_rows]
        columns = self.norm(self.columns(tokens))  # B L (F S)
        product = columns[:, :, None] * columns[:, None]
        if self.correlation is not None:
            product = torch.cat([product, self.correlation(tokens)], -1)
        x = self.project(product).permute(0, 3, 1, 2)
        for square in self.squares:
            x = x + square(x) if self.config.skips else square(x)
        logits = self.head(x.permute(0, 2, 3, 1))
        return {"contact": (logits + logits.transpose(1, 2)) / 2}
