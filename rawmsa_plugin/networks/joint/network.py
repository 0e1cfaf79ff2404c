"""The `joint` network, assembled."""

from collections.abc import Callable, Sequence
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
from rawmsa_plugin.networks.joint.steering import Known, Steering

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
        self.trains_on_added_stretches, self.scout_only = config.scout, False
        if self.steering:  # it trains only on its own, on examples of what users know
            self.steering.requires_grad_(False)

    def train_only(self, part: str) -> None:
        if part == "scout":
            self.scout = self.scout or Scout(self.config.single, self.config.dropout)
        elif part == "steering":
            self.steering = self.steering or Steering.from_readout(self.readout, len(self.pair_blocks))
        else:
            raise InputError(f"part must be 'scout' or 'steering', not {part!r}")
        self.config = replace(self.config, **{part: True})
        self.trains_on_added_stretches = self.scout_only = part == "scout"
        self.trains_on_known = part == "steering"
        self.requires_grad_(False)
        getattr(self, part).requires_grad_()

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
        if self.scout_only:  # pooled one by one, since rows of padding would cost more than the scout
            single = torch.cat([self.rows(each[None, each[:, 0] != PAD]).single for each in tokens])
            return self.scout_logits(single, mask)
        rows = self.rows(tokens)
        logits = self.trunk(rows, WholeMap(mask), known=known)
        if self.scout is None or self.trains_on_known:
            return logits
        return self._with_scout(logits, rows.single, mask)

    def _with_scout(self, logits: dict[str, Tensor], single: Tensor, mask: Tensor) -> dict[str, Tensor]:
        return logits | self.scout_logits(single, mask)

    def prepare_to_compile(self) -> None:
        """The scout's LSTMs cannot be compiled. They come last, so leaving them out leaves the rest one graph."""
        self._with_scout = torch.compiler.disable(self._with_scout)  # type: ignore[method-assign]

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

    def _through_blocks(self, pair: Tensor, kernels: PairKernels, steer: Callable[[Tensor, int], Tensor]) -> Tensor:
        for place, block in enumerate(self.pair_blocks):
            pair = kernels.update(block, steer(pair, place))  # type: ignore[arg-type]
        return steer(pair, len(self.pair_blocks))

    def _steering(self, known: Known | None) -> Callable[[Tensor, int], Tensor]:
        if known is None or not (len(known.places) or torch.is_grad_enabled()):  # training needs a gradient even then
            return lambda pair, place: pair
        steering = self.steering or Steering.from_readout(self.readout, len(self.pair_blocks))
        return lambda pair, place: steering(pair, known, place)


def _recycling(width: int) -> torch.nn.LayerNorm:
    """Feeds the pair blocks' first answer back to them, with a gain that starts at 0."""
    norm = torch.nn.LayerNorm(width)
    torch.nn.init.zeros_(norm.weight)
    return norm


def _cycled(values: tuple[int, ...], count: int) -> list[int]:
    return [values[place % len(values)] for place in range(count)]


def _prefixed(prefix: str, logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: each for name, each in logits.items()}
