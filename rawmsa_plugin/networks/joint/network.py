"""The `joint` network, assembled."""

from collections.abc import Sequence
from typing import Self

import torch
from msgspec.structs import replace
from torch import Tensor

from rawmsa_hooks import InputError
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS, QUICK, SCOUT
from rawmsa_plugin.networks.joint.config import JointConfig
from rawmsa_plugin.networks.joint.kernels import PairKernels, WholeMap
from rawmsa_plugin.networks.joint.pair_blocks import PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.residues import ResidueStack
from rawmsa_plugin.networks.joint.rows import PooledRows, RowEncoder
from rawmsa_plugin.networks.joint.scout import Scout
from rawmsa_plugin.networks.joint.steering import Known, Steer, Steering

_RESIDUE_DILATIONS, _PAIR_DILATIONS = (1, 2, 4, 8), (1, 2, 4)


class JointNetwork(Network):
    """Rows -> residue blocks -> quick head; then pair blocks -> distances and orientations -> final head."""

    heads = (*JOINT_RESIDUE_HEADS, *PAIR_BINS)
    max_rows = 2048

    def __init__(self, config: JointConfig) -> None:
        super().__init__()
        self.config = config
        self.rows = RowEncoder(config.single)
        self.quick = ResidueStack(config.single, _cycled(_RESIDUE_DILATIONS, config.residue_blocks), config.dropout)
        self.pair_encoder = PairEncoder(config.single, config.pair)
        dilations = _cycled(_PAIR_DILATIONS, config.pair_blocks)
        self.pair_blocks = torch.nn.ModuleList(PairBlock(config.pair, config.triangle, each) for each in dilations)
        self.readout = PairReadout(config.single, config.pair)
        self.final = ResidueStack(config.single, [1] * config.final_blocks, config.dropout)
        self.scout = Scout(config.single, config.dropout) if config.scout else None
        self.steering = Steering(config.pair_blocks, config.pair) if config.steering else None
        self.recycling = _recycling(config.pair) if config.recycling else None
        self.trains_on_added_stretches, self.part = config.scout, ""
        if self.steering:  # it trains only on its own, on examples of what users know
            self.steering.requires_grad_(False)

    def train_only(self, part: str) -> None:
        trained: list[torch.nn.Module | None]
        if part == "scout":
            self.scout = self.scout or Scout(self.config.single, self.config.dropout)
            trained = [self.scout]
        elif part == "steering":
            self.steering = self.steering or Steering.from_readout(self.readout, len(self.pair_blocks))
            trained = [self.steering]
        elif part == "trunk":  # the pooling of the rows stays, so the scout that reads it still fits
            trained = [self.quick, self.pair_encoder, self.pair_blocks, self.readout, self.final, self.recycling]
        else:
            raise InputError(f"part must be 'scout', 'steering' or 'trunk', not {part!r}")
        self.config = replace(self.config, scout=self.scout is not None, steering=self.steering is not None)
        self.part, self.trains_on_added_stretches, self.trains_on_known = part, part == "scout", part == "steering"
        self.requires_grad_(False)
        for module in filter(None, trained):
            module.requires_grad_()

    def train_also(self, steering: bool, recycling: bool) -> None:
        """Train these parts with the trunk. One that is missing is added in a form that changes no prediction yet."""
        if steering:
            self.steering = (
                self.steering or Steering.from_readout(self.readout, len(self.pair_blocks))
            ).requires_grad_()
        if recycling:
            self.recycling = self.recycling or _recycling(self.config.pair)
        self.config = replace(self.config, steering=self.steering is not None, recycling=self.recycling is not None)

    def train(self, mode: bool = True) -> Self:
        """Steering is fitted to the trunk as it predicts, without dropout."""
        return super().train(mode and not self.trains_on_known)

    def forward(self, tokens: Tensor, known: Known | None = None) -> dict[str, Tensor]:
        mask = tokens[:, 0] != PAD
        if self.part == "scout":  # pooled one by one, since rows of padding would cost more than the scout
            single = torch.cat([self.rows(each[None, each[:, 0] != PAD]).single for each in tokens])
            return self.scout_logits(single, mask)
        rows = self.rows(tokens)
        logits = self.trunk(rows, WholeMap(mask), known=known)
        return logits if self.part else logits | self.scout_logits(rows.single, mask)

    def compile_for_training(self) -> None:
        """Only the pair layers, which take most of the time. Blocks of one dilation share their compiled code."""
        encoder = self.pair_encoder
        encoder.of_products = torch.compile(encoder.of_products, dynamic=False)  # type: ignore[method-assign]
        for layer in (*self.pair_blocks, self.readout):
            layer.compile(dynamic=False)

    def scout_logits(self, single: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """The scout's heads from the pooled rows' residue features, if there is a scout."""
        if self.scout is None:
            return {}
        return _prefixed(SCOUT, self.scout(single, None if mask is None else mask[..., None]))

    def trunk(
        self,
        rows: PooledRows,
        kernels: PairKernels | None,
        chain_lengths: Sequence[int] = (),
        known: Known | None = None,
    ) -> dict[str, Tensor]:
        """Return logits by head. Without `kernels`, the pair stage is skipped, and only the quick head answers.

        In a complex, no convolution reaches from one chain into the next.
        """
        mask = (rows.tokens[:, 0] != PAD)[..., None]
        single, quick_logits = self.quick(rows.single, mask, chain_lengths)
        if kernels is None:
            return _prefixed(QUICK, quick_logits)
        pair = kernels.encode(self.pair_encoder, self.rows.for_pairs(rows, chain_lengths), single)
        steer = self._steering(known)
        if self.recycling:
            with torch.no_grad():
                first_answer = self._through_blocks(pair.clone(), kernels, steer)
            pair = pair + self.recycling(first_answer.float()).to(pair.dtype)
        pair_logits, gates = kernels.read_out(self.readout, self._through_blocks(pair, kernels, steer))
        _, final_logits = self.final(self.readout.gather(gates, single), mask, chain_lengths)
        return _prefixed(QUICK, quick_logits) | final_logits | pair_logits

    def _through_blocks(self, pair: Tensor, kernels: PairKernels, steer: Steer) -> Tensor:
        for place, block in enumerate(self.pair_blocks):
            pair = kernels.update(block, steer(pair, place))  # type: ignore[arg-type]
        return steer(pair, len(self.pair_blocks))

    def _steering(self, known: Known | None) -> Steer:
        if known is None or not (len(known.places) or torch.is_grad_enabled()):  # training needs a gradient even then
            return lambda pair, place: pair
        return (self.steering or Steering.from_readout(self.readout, len(self.pair_blocks))).towards(known)


def _recycling(width: int) -> torch.nn.LayerNorm:
    """Feeds the pair blocks' first answer back to them, with a gain that starts at 0."""
    norm = torch.nn.LayerNorm(width)
    torch.nn.init.zeros_(norm.weight)
    return norm


def _cycled(values: tuple[int, ...], count: int) -> list[int]:
    return [values[place % len(values)] for place in range(count)]


def _prefixed(prefix: str, logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: each for name, each in logits.items()}
