"""A small second reader of the pooled rows. It finds the loose residues, and gives a second opinion on the others."""

import torch
from torch import Tensor, nn

from rawmsa_plugin.networks.heads import SCOUT_HEADS
from rawmsa_plugin.networks.joint.residues import Heads, ResidueBlock


class RecurrentBlock(nn.Module):
    """An LSTM in each direction. Each chain is reversed within its own length, so padding changes nothing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.ahead, self.back = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        self.out = nn.Linear(width, width)

    def forward(self, single: Tensor, mask: Tensor) -> Tensor:
        """`single` is B x L x width and `mask` B x L x 1."""
        with torch.autocast(single.device.type, enabled=False):
            y, length = self.norm(single), single.shape[1]
            places = mask.sum(1, keepdim=True).long() - 1 - torch.arange(length, device=y.device)[:, None]
            reverse = (places % length).expand_as(y)
            back = self.back(y.gather(1, reverse))[0].gather(1, reverse[..., : y.shape[-1] // 2])
            return single + self.out(torch.cat([self.ahead(y)[0], back], -1))


class Scout(nn.Module):
    """Half as wide as the quick stack. It is recurrent where that is not, so the two err in different places."""

    def __init__(self, single: int, dropout: float) -> None:
        super().__init__()
        width = single // 2
        self.narrow = nn.Linear(single, width)
        self.blocks = nn.ModuleList(
            ResidueBlock(width, dilation, dropout) if dilation else RecurrentBlock(width)
            for dilation in (1, 2, 0, 4, 1, 0, 1)
        )
        self.head = Heads(width, SCOUT_HEADS)

    def forward(self, single: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """Return logits by head."""
        mask, single = torch.ones_like(single[..., :1]) if mask is None else mask, self.narrow(single)
        for block in self.blocks:
            single = block(single.float(), mask)
        return self.head.logits(single)
