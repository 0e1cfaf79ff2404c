"""The `joint` network, assembled."""

from dataclasses import dataclass

import torch
from torch import Tensor

from rawmsa_hooks import InputError
from rawmsa_hooks.features import PAIR_BINS
from rawmsa_plugin.devices import has_fast_bfloat16
from rawmsa_plugin.heads import JOINT_RESIDUE_HEADS, QUICK
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint import tiled
from rawmsa_plugin.networks.joint.pair_blocks import PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.residues import ResidueStack
from rawmsa_plugin.networks.joint.rows import RowEncoder
from rawmsa_plugin.tokens import PAD


@dataclass(frozen=True, kw_only=True)
class JointConfig:
    """Widths of the residue features, the pair features and the triangle update, and the numbers of blocks."""

    single: int = 256
    pair: int = 128
    triangle: int = 64
    residue_blocks: int = 8
    pair_blocks: int = 10
    final_blocks: int = 2
    dropout: float = 0.2

    def __post_init__(self) -> None:
        if self.single % 8 or self.triangle % 2 or min(self.single, self.pair, self.triangle, self.pair_blocks) < 1:
            raise InputError("network: single must be a multiple of 8 and triangle of 2, and no width may be 0")


class JointNetwork(Network):
    """Rows -> residue blocks -> quick head; then pair blocks -> distances and orientations -> final head."""

    heads = (*JOINT_RESIDUE_HEADS, *PAIR_BINS)
    max_rows = 2048

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.config = config
        self.rows = RowEncoder(config.single)
        self.quick = ResidueStack(config.single, [2 ** (i % 4) for i in range(config.residue_blocks)], config.dropout)
        self.pair_encoder = PairEncoder(config.single, config.pair)
        blocks = (PairBlock(config.pair, config.triangle, 2 ** (i % 3)) for i in range(config.pair_blocks))
        self.pair_blocks = torch.nn.ModuleList(blocks)
        self.readout = PairReadout(config.single, config.pair)
        self.final = ResidueStack(config.single, [1] * config.final_blocks, config.dropout)

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        mask = tokens[:, 0] != PAD
        pair_mask = mask[:, :, None] & mask[:, None]
        rows = self.rows(tokens)
        single, quick = self.quick(rows.single, mask[..., None])
        pair = self.pair_encoder(self.rows.for_pairs(rows), single, pair_mask)
        for block in self.pair_blocks:
            pair = block(pair, pair_mask)
        pair_logits, single = self.readout(pair, single, pair_mask)
        _, final = self.final(single, mask[..., None])
        return {QUICK + name: logits for name, logits in quick.items()} | final | pair_logits

    def infer_quick(self, tokens: Tensor) -> dict[str, Tensor]:
        """The residue heads before the pair stage, at a cost linear in length."""
        return _probabilities(self.quick(self.rows(tokens[None]).single)[1])

    def infer(self, tokens: Tensor) -> dict[str, Tensor]:
        rows = self.rows(tokens[None])
        single, _ = self.quick(rows.single)
        length, half = tokens.shape[1], has_fast_bfloat16(tokens.device)
        pair = single.new_empty(1, length, length, self.config.pair, dtype=torch.bfloat16 if half else torch.float32)
        with torch.autocast(tokens.device.type, torch.bfloat16, enabled=half):
            tiled.encode_rows(self.pair_encoder, self.rows.for_pairs(rows), pair)
            tiled.add_residues(self.pair_encoder, single, pair)
            tiled.run_blocks(list(self.pair_blocks), pair)  # type: ignore[arg-type]
            pairs, single = tiled.read_out(self.readout, pair, single)
        tiled.to_probabilities(pairs)
        return _probabilities(self.final(single)[1]) | pairs

    def working_bytes(self, rows: int, length: int) -> int:
        return 0


def _probabilities(logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: values[0].softmax(-1) for name, values in logits.items()}
