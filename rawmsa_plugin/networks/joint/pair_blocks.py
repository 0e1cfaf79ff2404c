"""Layers over the B x L x L map of pairs. Their steps are methods so that prediction can run them a band at a time."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_hooks.scales import PAIR_BINS

SYMMETRIC = ("dist", "omega")
_MESSAGE_HEADS = 8


class Triangle(nn.Module):
    """Updates pair i-j from every third residue k, along outgoing and incoming edges."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.edges = nn.Linear(width, 4 * hidden)
        self.out_norm = nn.LayerNorm(hidden)
        self.out = nn.Linear(hidden, width)
        self.gate = nn.Linear(width, width)
        nn.init.zeros_(self.out.weight)

    def forward(self, pair: Tensor, mask: Tensor) -> Tensor:
        normed = self.norm(pair)
        a, b, c, d = (self.edges_of(normed) * mask).chunk(4)
        return torch.addcmul(pair, *self.update(normed, torch.cat([a @ b.mT, c.mT @ d])))

    def edges_of(self, normed: Tensor) -> Tensor:
        """B I J width -> (2 hidden) B I J. Channels come first for the products over k."""
        edges = torch.addmm(self.edges.bias[:, None], self.edges.weight, normed.flatten(0, 2).T)
        return F.glu(edges, 0).unflatten(1, normed.shape[:3])

    def update(self, normed: Tensor, paths: Tensor) -> tuple[Tensor, Tensor]:
        """From hidden B I J products, return the change to the pair features and its gate."""
        return self.out(self.out_norm(paths.permute(1, 2, 3, 0))), self.gate(normed).sigmoid_()


class PairBlock(nn.Module):
    """Two 3 x 3 convolutions, the first dilated, then a triangle update."""

    def __init__(self, width: int, hidden: int, dilation: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.conv1 = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.triangle = Triangle(width, hidden)
        nn.init.zeros_(self.conv2.weight)

    def forward(self, pair: Tensor, mask: Tensor) -> Tensor:
        y = self.conv1((self.norm(pair) * mask[..., None]).permute(0, 3, 1, 2))
        y = self.conv2(F.gelu(y) * mask[:, None])
        return self.triangle(pair + y.permute(0, 2, 3, 1), mask)


class PairReadout(nn.Module):
    """Pair logits, and messages that carry the predicted neighbourhood back to each residue."""

    def __init__(self, single: int, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.logits = nn.Linear(width, sum(PAIR_BINS.values()))
        self.gates = nn.Linear(width, _MESSAGE_HEADS)
        self.single_norm = nn.LayerNorm(single)
        self.values = nn.Linear(single, single)
        self.out = nn.Linear(single + _MESSAGE_HEADS, single)
        nn.init.constant_(self.gates.bias, -4)

    def forward(self, pair: Tensor, mask: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Return logits by head, and the gates for `gather`."""
        logits, gates = self.read(pair)
        for name in SYMMETRIC:
            logits[name] = (logits[name] + logits[name].transpose(1, 2)) / 2
        return logits, gates * mask[..., None]

    def read(self, pair: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Return logits that are not yet symmetric, and each pair's gates."""
        normed = self.norm(pair)
        logits = self.logits(normed).split(list(PAIR_BINS.values()), -1)
        return dict(zip(PAIR_BINS, logits, strict=True)), self.gates(normed).sigmoid()

    def gather(self, gates: Tensor, single: Tensor) -> Tensor:
        """Add to each residue's features those of its partners, as far as the gates let them through."""
        values = self.values(self.single_norm(single)).unflatten(-1, (_MESSAGE_HEADS, -1))
        message = torch.einsum("bijh,bjhd->bihd", gates, values).flatten(2)
        return single + self.out(torch.cat([message, gates.sum(2)], -1) / 8)
