"""3 x 3 convolution in 6 x 6 tiles by Winograd's method (Lavin and Gray, 2016), with a fifth of the multiplications."""

import math

import torch
from torch import Tensor

TILE = 6
_SPAN = TILE + 2
_POINTS = (0, 1, -1, 2, -2, 0.5, -0.5)  # and infinity


def _evaluation(terms: int) -> Tensor:
    """The matrix that evaluates a polynomial of so many terms at each point."""
    finite = torch.tensor(_POINTS, dtype=torch.float64, device="cpu")[:, None] ** torch.arange(terms, device="cpu")
    return torch.cat([finite, torch.eye(terms, dtype=torch.float64, device="cpu")[-1:]])


_OF_INPUT = torch.linalg.inv(_evaluation(_SPAN)).T.float().contiguous()
_OF_KERNEL = _evaluation(3).float()
_TO_OUTPUT = _evaluation(TILE).T.float().contiguous()


def transform_kernel(weight: Tensor) -> Tensor:
    """out x in x 3 x 3 -> 64 x in x out."""
    return (torch.kron(_OF_KERNEL, _OF_KERNEL) @ weight.permute(2, 3, 1, 0).reshape(9, -1)).unflatten(
        1, (weight.shape[1], weight.shape[0])
    )


def convolve(padded: Tensor, kernel: Tensor, dilation: int) -> Tensor:
    """Convolve an (H + 2) x (W + 2 dilation) x C image to H x W x C, dilated along W only.

    H must be a multiple of `TILE`, and W of `TILE` x `dilation`.
    """
    channels = padded.shape[-1]
    tiles = padded.unflatten(1, (-1, dilation)).unfold(0, _SPAN, TILE).unfold(1, _SPAN, TILE)  # down across phase C 8 8
    grid = tiles.shape[:3]
    x = _OF_INPUT @ tiles.permute(4, 5, 0, 1, 2, 3).reshape(_SPAN, -1)
    x = torch.bmm(_OF_INPUT.expand(_SPAN, -1, -1), x.view(_SPAN, _SPAN, -1))
    x = torch.bmm(x.view(_SPAN**2, math.prod(grid), channels), kernel)
    x = _TO_OUTPUT @ x.view(_SPAN, -1)
    x = torch.bmm(_TO_OUTPUT.expand(TILE, -1, -1), x.view(TILE, _SPAN, -1))
    return x.view(TILE, TILE, *grid, -1).permute(2, 0, 3, 1, 4, 5).reshape(grid[0] * TILE, -1, kernel.shape[-1])
