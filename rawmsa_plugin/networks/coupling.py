"""Statistics of pairs of columns."""

from torch import Tensor


def outer_product(first: Tensor, second: Tensor) -> Tensor:
    """Sum the outer products of B x N x I x F and B x N x J x F over the rows, giving B x I x J x (F F)."""
    product = first.flatten(2).mT @ second.flatten(2)
    return product.unflatten(2, second.shape[2:]).unflatten(1, first.shape[2:]).transpose(2, 3).flatten(3)


def remove_background(strength: Tensor) -> Tensor:
    """Apply the average product correction (Dunn, Wahl and Gloor, 2008) to B x L x L coupling strengths."""
    totals = strength.sum(1, keepdim=True)
    return strength - totals * totals.mT / (totals.sum(2, keepdim=True) + 1e-6)
