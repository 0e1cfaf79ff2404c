"""The paper's first stage: embed the letters, then convolve and pool down each column."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.layers import one_hot


class ColumnStages(nn.Module):
    """B x N x L tokens in, B x L x `features` out. Columns are independent, so this runs once for a whole chain."""

    def __init__(self, depth: int, embedding: int, kernel: int, pools: Sequence[int]) -> None:
        super().__init__()
        self.embed = nn.Embedding(PAD + 1, embedding)
        self.convolutions = nn.ModuleList(nn.Conv2d(embedding, embedding, (1, kernel)) for _ in pools)
        self.kernel, self.pools, self.stride = kernel, tuple(pools), math.prod(pools)
        self.depth, self.slots = depth, math.ceil(depth / self.stride)
        self.features = self.slots * embedding

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = F.pad(tokens[:, : self.depth], (0, 0, (self.kernel - 1) // 2, 0), value=PAD)
        # Slots that see only padding are all alike, so one of them is computed and repeated.
        slots = min(self.slots, math.ceil(tokens.shape[1] / self.stride) + 1)
        rows = slots
        for pool in reversed(self.pools):
            rows = rows * pool + self.kernel - 1
        columns = F.pad(tokens.mT, (0, rows - tokens.shape[1]), value=PAD)  # B L rows
        embedded = one_hot(columns, PAD + 1) @ self.embed.weight  # a product trains faster than a lookup
        x = embedded.permute(0, 3, 1, 2)  # B embedding L rows
        for convolution, pool in zip(self.convolutions, self.pools, strict=True):
            x = F.max_pool2d(convolution(x), (1, pool)).relu()
        x = torch.cat([x, x[..., -1:].expand(-1, -1, -1, self.slots - slots)], -1)
        return x.permute(0, 2, 3, 1).flatten(2)
