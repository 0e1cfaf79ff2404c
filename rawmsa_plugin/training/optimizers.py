"""The optimisers that a recipe can name."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin.training.recipe import Optimization


class Muon(Optimizer):
    """Momentum made orthogonal by Newton-Schulz steps (Jordan et al., 2024).

    Unlike PyTorch's, it takes convolutions, batches the weights of one shape, and keeps to float32 on a CPU.
    """

    def __init__(self, parameters: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        by_shape = defaultdict(list)
        for parameter in parameters:
            by_shape[parameter.shape].append(parameter)
        super().__init__([{"params": alike} for alike in by_shape.values()], {"lr": rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update every parameter from its gradient."""
        for group in self.param_groups:
            parameters = group["params"]
            gradient = torch.stack([parameter.grad for parameter in parameters]).flatten(2)
            momentum = self.state[parameters[0]].setdefault("momentum", torch.zeros_like(gradient))
            updates = _orthogonalise(gradient.lerp(momentum.lerp_(gradient, 0.05), 0.95))
            scale = 0.2 * group["lr"] * max(gradient.shape[1:]) ** 0.5
            updates = updates.float().reshape(-1, *parameters[0].shape).contiguous()
            torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(parameters, updates.unbind(), alpha=scale)


def _orthogonalise(x: Tensor) -> Tensor:
    if x.shape[1] > x.shape[2]:
        return _orthogonalise(x.mT).mT
    x = x.bfloat16() if not x.is_cpu and has_fast_bfloat16(x.device) else x
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def build_optimizers(network: nn.Module, settings: Optimization) -> list[Optimizer]:
    """Return optimisers that together cover the network. Muon takes the inner matrices and AdamW the rest."""
    parameters = {name: x for name, x in network.named_parameters() if x.requires_grad}
    if settings.method == "rmsprop":
        return [torch.optim.RMSprop(parameters.values(), settings.rate, 0.9, weight_decay=settings.weight_decay)]
    inner = {
        name: x
        for name, x in parameters.items()
        if settings.method == "muon"
        and x.ndim > 1
        and min(x.shape[:2]) >= 16
        and not any(word in name for word in ("embed", "head", "logits"))
    }
    rest = [x for name, x in parameters.items() if name not in inner]
    decay = settings.weight_decay / 10 if inner else settings.weight_decay
    adam = torch.optim.AdamW(rest, settings.rate, (0.9, 0.98), weight_decay=decay, fused=True)
    return [adam, Muon(inner.values(), settings.rate, settings.weight_decay)] if inner else [adam]
