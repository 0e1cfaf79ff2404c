"""A small second reader of the pooled rows. It gives a second opinion beside the quick head."""

import torch
from torch import Tensor, nn

from rawmsa_plugin.networks.heads import SCOUT_HEADS
from rawmsa_plugin.networks.layers import Heads, residue_blocks

_DILATIONS = (1, 2, 0, 4, 1, 0, 1)


class Scout(nn.Module):
    """Half as wide as the quick stack. It is recurrent where that is not, so the two err in different places."""

    def __init__(self, single: int, dropout: float) -> None:
        super().__init__()
        width = single // 2
        self.narrow = nn.Linear(single, width)
        self.blocks = residue_blocks(width, _DILATIONS, dropout)
        self.head = Heads(width, SCOUT_HEADS)

    def forward(self, single: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Return logits by head."""
        if mask is None:
            mask = torch.ones_like(single[..., :1])
        single = self.narrow(single)
        for block in self.blocks:
            single = block(single.float(), mask)
        return self.head.logits(single)
