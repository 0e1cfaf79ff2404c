"""The residue stacks before and after the pair stage."""

from torch import Tensor, nn

from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS
from rawmsa_plugin.networks.layers import Heads, residue_blocks


class ResidueStack(nn.Module):
    """Residue blocks and the head that reads them."""

    def __init__(self, width: int, dilations: list[int], dropout: float) -> None:
        super().__init__()
        self.blocks = residue_blocks(width, tuple(dilations), dropout)
        self.head = Heads(width, JOINT_RESIDUE_HEADS)

    def forward(self, single: Tensor, mask: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the new residue features, and logits by head."""
        for block in self.blocks:
            single = block(single, mask)
        return single, self.head.logits(single)
