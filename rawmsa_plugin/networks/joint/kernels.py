"""How the trunk's pair layers are applied: to whole batches here, and band by band in `inference.banded`."""

from typing import Protocol

from torch import Tensor

from rawmsa_plugin.networks.joint.pair_blocks import PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.rows import PairRows


class PairKernels(Protocol):
    """The three steps of the pair stage. Pair features are B x L x L x width, and may be changed in place."""

    def encode(self, encoder: PairEncoder, rows: PairRows, single: Tensor) -> Tensor:
        """Return the first pair features."""

    def update(self, block: PairBlock, pair: Tensor) -> Tensor:
        """Return the pair features after one block."""

    def read_out(self, readout: PairReadout, pair: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """Return logits by head, and the gates of the messages to the residues."""


class WholeMap:
    """Each layer's own `forward`, on a padded batch and with gradients. `mask` is B x L."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask[:, :, None] & mask[:, None]

    def encode(self, encoder: PairEncoder, rows: PairRows, single: Tensor) -> Tensor:
        return encoder(rows, single, self.mask)

    def update(self, block: PairBlock, pair: Tensor) -> Tensor:
        return block(pair, self.mask)

    def read_out(self, readout: PairReadout, pair: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        return readout(pair, self.mask)
