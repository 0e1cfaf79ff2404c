"""The residue stacks before and after the pair stage."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rawmsa_hooks.chains import chain_spans
from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS
from rawmsa_plugin.networks.layers import Heads, residue_blocks


class ResidueStack(nn.Module):
    """Residue blocks and the head that reads them."""

    def __init__(self, width: int, dilations: list[int], dropout: float) -> None:
        super().__init__()
        self.blocks = residue_blocks(width, tuple(dilations), dropout)
        self.head = Heads(width, JOINT_RESIDUE_HEADS)

    def forward(
        self, single: Tensor, mask: Tensor, chain_lengths: Sequence[int] = ()
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the new residue features, and logits by head. Each chain passes the blocks alone."""
        chains = []
        for span in chain_spans(chain_lengths) or [slice(None)]:
            chain = single[:, span]
            for block in self.blocks:
                chain = block(chain, mask[:, span])
            chains.append(chain)
        single = torch.cat(chains, 1)
        return single, self.head.logits(single)
