"""Layers along the chain that several networks share. Their cost is linear in its length."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_plugin.msa.tokens import PAD

_TAPS = 5


def one_hot(tokens: Tensor, classes: int = PAD) -> Tensor:
    """Tokens from `classes` on become all zeros."""
    return F.embedding(tokens.int(), torch.eye(PAD + 1, classes, dtype=torch.float32, device=tokens.device))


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
        y = y.to(whole.dtype)  # under autocast, narrow it before it is copied for every tap
        reach = _TAPS // 2 * self.dilation
        padded = F.pad(y, (0, 0, reach, reach))
        taps = padded.unfold(1, 2 * reach + 1, 1)[..., :: self.dilation]  # B L width taps
        windows = taps.mT.flatten(2)
        return single + self.out(self.drop(F.gelu(self.conv(windows) + whole)))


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
            steps = torch.arange(length, device=y.device)[:, None]
            places = (steps * mask.bool()).amax(1, keepdim=True) - steps
            reverse = (places % length).expand_as(y)
            back = self.back(y.gather(1, reverse))[0].gather(1, reverse[..., : y.shape[-1] // 2])
            return single + self.out(torch.cat([self.ahead(y)[0], back], -1))


def residue_blocks(width: int, dilations: tuple[int, ...], dropout: float) -> nn.ModuleList:
    """A convolution for each dilation, and a recurrent block for each 0."""
    return nn.ModuleList(ResidueBlock(width, each, dropout) if each else RecurrentBlock(width) for each in dilations)


class Heads(nn.Sequential):
    """Reads several heads, each of its own number of classes, from the residue features."""

    def __init__(self, width: int, classes: dict[str, int]) -> None:
        super().__init__(nn.LayerNorm(width), nn.Linear(width, sum(classes.values())))
        self.classes = classes

    def logits(self, single: Tensor) -> dict[str, Tensor]:
        """Return logits by head."""
        return dict(zip(self.classes, self(single).split(list(self.classes.values()), -1), strict=True))
