"""Turn the outer products of the rows, and the residue features, into the first pair features."""

import torch
from torch import Tensor, nn

from rawmsa_plugin.msa.tokens import GAP
from rawmsa_plugin.networks.coupling import outer_product, remove_background
from rawmsa_plugin.networks.joint.rows import EMBEDDING, PairRows


class PairEncoder(nn.Module):
    """Its steps are methods so that prediction can run them a band of the map at a time."""

    def __init__(self, single: int, width: int) -> None:
        super().__init__()
        self.coupling = nn.Linear(GAP * GAP, width, bias=False)
        self.covariance = nn.Linear(EMBEDDING**2, width, bias=False)
        self.scalars = nn.Linear(8, width)
        self.norm = nn.LayerNorm(single)
        self.sides = nn.Linear(single, 4 * width)

    def forward(self, rows: PairRows, single: Tensor, mask: Tensor) -> Tensor:
        """Return B x L x L x width. `mask` is B x L x L."""
        products = outer_product(rows.white, rows.white), outer_product(rows.embedded, rows.embedded)
        return self.of_products(*products, rows.depth, rows.positions, single, mask)

    def of_products(
        self, product: Tensor, covariance: Tensor, depth: Tensor, positions: Tensor, single: Tensor, mask: Tensor
    ) -> Tensor:
        """The rest of `forward`, in which no shape depends on the number of rows."""
        gain, scalars = self.summarise(torch.linalg.vector_norm(product.float(), dim=-1), mask, depth, positions)
        pair = self.of_rows(self.coupling(product), covariance, gain, scalars)
        sides = self.sides(self.norm(single))
        return (pair + self.of_residues(sides, sides)).to(sides.dtype)

    @staticmethod
    def summarise(strength: Tensor, mask: Tensor, depth: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """From the couplings' norms, return the gain that makes them average 1, and eight scalars for each pair."""
        offset = (positions[:, None] - positions[..., None]).float().expand_as(strength)
        separation, counted = offset.abs(), mask * (offset != 0).float()
        count = counted.sum((1, 2), keepdim=True).clamp(min=1)
        gain = 256 * counted / (256 * (strength * counted).sum((1, 2), keepdim=True) / count + 1e-3)
        strength = strength * gain
        corrected = remove_background(strength) * counted
        z_score = corrected / ((corrected.square().sum((1, 2), keepdim=True) / count).sqrt() + 1e-3)
        scalars = [strength.log1p(), asinh(3 * corrected), asinh(z_score)]
        scalars += [(depth.log() / 4)[:, None, None].expand_as(offset), offset.sign()]
        scalars += [separation.clamp(max=128).log1p() / 2, 2 / (1 + separation), (-separation.clamp(max=256) / 8).exp()]
        return gain[..., None], torch.stack(scalars, -1)

    def of_rows(self, coupling: Tensor, covariance: Tensor, gain: Tensor, scalars: Tensor) -> Tensor:
        """The part of the pair features that comes from the rows. `coupling` is already projected."""
        return torch.addcmul(self.covariance(asinh(covariance)) + self.scalars(scalars), coupling, 8 * gain)

    @staticmethod
    def of_residues(first: Tensor, second: Tensor) -> Tensor:
        """The part that comes from the two residues, given `sides` of each."""
        left, _, a, _ = (0.5 * first[:, :, None]).chunk(4, -1)
        _, right, _, b = second[:, None].chunk(4, -1)
        return torch.addcmul(left + 0.5 * right, a, b)


def asinh(x: Tensor) -> Tensor:
    """PyTorch's own is not vectorised on CPUs, and takes ten times as long."""
    if not x.is_cpu or x.requires_grad:
        return x.asinh()
    size = x.float().abs()
    return size.square().add_(1).sqrt_().add_(size).log_().copysign_(x)
