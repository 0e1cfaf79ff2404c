"""Layers along the chain, whose cost is linear in its length."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS

_TAPS = 5


class ResidueBlock(nn.Module):
    """A dilated convolution, plus a summary of the whole chain. It is a matrix product, which no new length slows."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(width)
        self.conv = nn.Linear(_TAPS * width, width)
        self.context = nn.Linear(width, width // 8, bias=False)
        self.spread = nn.Linear(width // 8, width, bias=False)
        self.out = nn.Linear(width, width)
        self.drop = nn.Dropout(dropout)

    def forward(self, single: Tensor, mask: Tensor) -> Tensor:
        """`single` is B x L x width and `mask` B x L x 1."""
        y = self.norm(single) * mask
        whole = self.spread(self.context(y.sum(1, keepdim=True) / mask.sum(1, keepdim=True)))
        reach = _TAPS // 2 * self.dilation
        windows = F.pad(y, (0, 0, reach, reach)).unfold(1, 2 * reach + 1, 1)[..., :: self.dilation].mT.flatten(2)
        return single + self.out(self.drop(F.gelu(self.conv(windows) + whole)))


class Heads(nn.Sequential):
    """Reads several heads, each of its own number of classes, from the residue features."""

    def __init__(self, width: int, classes: dict[str, int]) -> None:
        super().__init__(nn.LayerNorm(width), nn.Linear(width, sum(classes.values())))
        self.classes = classes

    def logits(self, single: Tensor) -> dict[str, Tensor]:
        """Return logits by head."""
        return dict(zip(self.classes, self(single).split(list(self.classes.values()), -1), strict=True))


class ResidueStack(nn.Module):
    """Residue blocks and the head that reads them."""

    def __init__(self, width: int, dilations: list[int], dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(ResidueBlock(width, dilation, dropout) for dilation in dilations)
        self.head = Heads(width, JOINT_RESIDUE_HEADS)

    def forward(self, single: Tensor, mask: Tensor | None = None) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the new residue features, and logits by head."""
        mask = torch.ones_like(single[..., :1]) if mask is None else mask
        for block in self.blocks:
            single = block(single, mask)
        return single, self.head.logits(single)
