"""The `joint` network, assembled."""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from rawmsa_hooks import InputError
from rawmsa_hooks.features import LONG_RANGE, PAIR_BINS
from rawmsa_plugin.configs import require_positive
from rawmsa_plugin.devices import has_fast_bfloat16
from rawmsa_plugin.heads import JOINT_RESIDUE_HEADS, QUICK
from rawmsa_plugin.networks.base import Inference, Network
from rawmsa_plugin.networks.domains import split_domains
from rawmsa_plugin.networks.joint import tiled, winograd
from rawmsa_plugin.networks.joint.bands import Bands
from rawmsa_plugin.networks.joint.pair_blocks import PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.residues import ResidueStack
from rawmsa_plugin.networks.joint.rows import RowEncoder
from rawmsa_plugin.networks.selection import choose_rows, distinct_rows
from rawmsa_plugin.tokens import PAD, Tokens


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What makes predicted probabilities come true as often as they say.

    A head's logits are divided by its temperature. From one sequence alone, the share `doubt` of each long-range pair's
    probability moves to 'beyond 20 A'; that share falls with the square of the effective depth.
    """

    quick_ss8: float = 1.0
    quick_rsa: float = 1.0
    ss8: float = 1.0
    rsa: float = 1.0
    dist: float = 1.0
    doubt: float = 0.0

    def __post_init__(self) -> None:
        require_positive(self, "quick_ss8", "quick_rsa", "ss8", "rsa", "dist")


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
    calibration: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        require_positive(self, "single", "pair", "triangle", "pair_blocks")
        if self.single % 8 or self.triangle % 2:
            raise InputError("single must be a multiple of 8, and triangle of 2")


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

    def infer(self, tokens: Tokens, max_rows: int, quick: bool = False) -> Inference:
        """Predict each domain from its own rows, as in training, and what lies between domains from all of them."""

        def run(rows: Tokens) -> Inference:
            return self.infer_rows(choose_rows(rows, max_rows, quick), quick)

        domains = split_domains(tokens := distinct_rows(tokens))
        if len(domains) == 1:
            return run(tokens)
        heads, parts = {} if quick else run(tokens).heads, []
        for span in domains:
            parts.append(run(distinct_rows(tokens[:, span])))
            for name in heads.keys() & PAIR_BINS:
                heads[name][span, span] = parts[-1].heads.pop(name)
        heads |= {name: torch.cat([part.heads[name] for part in parts]) for name in JOINT_RESIDUE_HEADS}
        rows = min(1 + sum(part.rows - 1 for part in parts), len(tokens))  # each part counts the query
        return Inference(heads, rows, min(1 + sum(part.depth - 1 for part in parts), rows))

    def infer_rows(self, tokens: Tokens, quick: bool) -> Inference:
        """Predict from exactly these rows. The quick head needs no whitening and no pair stage."""
        rows = self.rows(torch.from_numpy(tokens).to(self.device)[None])
        single, residues = self.quick(rows.single)
        pairs: dict[str, Tensor] = {}
        calibration, depth = self.config.calibration, rows.weight.sum().item()
        if not quick:
            with Bands(self.device, tokens.shape[1], has_fast_bfloat16(self.device)) as bands:
                pair = tiled.encode(bands, self.pair_encoder, self.rows.for_pairs(rows), single)
                tiled.run_blocks(bands, list(self.pair_blocks), pair)  # type: ignore[arg-type]
                pairs, gates = tiled.read_out(bands, self.readout, pair)
                tiled.to_probabilities(bands, pairs, calibration.dist)
            _doubt_long_range(pairs, calibration.doubt / depth**2)
            _, residues = self.final(self.readout.gather(gates, single))
        ss8, rsa = (calibration.quick_ss8, calibration.quick_rsa) if quick else (calibration.ss8, calibration.rsa)
        residues |= {"ss8": residues["ss8"] / ss8, "rsa": residues["rsa"] / rsa}
        heads = {name: logits[0].softmax(-1) for name, logits in residues.items()}
        return Inference(heads | pairs, len(tokens), depth)

    def working_bytes(self, rows: int, length: int, quick: bool = False) -> int:
        """The pair stage peaks in one of its steps: whitening, the products, the blocks or the results."""
        residues = 50 * self.config.single * length + 12 * rows * length + 24 * rows**2
        if quick:
            return residues + min(100 * rows * length, 200 << 20)
        pair, triangle, size = self.config.pair, self.config.triangle, 2 if has_fast_bfloat16(self.device) else 4
        blocks = size * (pair + max(pair, 2 * triangle) + triangle) * length**2
        results = (size * (pair + 8) + 4 * sum(PAIR_BINS.values())) * length**2
        products = (size * pair + 100) * length**2 + 200 * rows * length
        passing = Bands(self.device, length, size == 2).working_bytes(winograd.TILE) + (100 << 20)  # and the kernels
        return residues + max(blocks, results, products, 300 * rows * length) + passing


def _doubt_long_range(pairs: dict[str, Tensor], share: float) -> None:
    if share < 1e-3:
        return
    for values in pairs.values():
        moved = values.new_full(values.shape[:2], share).triu(LONG_RANGE)
        moved = moved + moved.T
        values.mul_(1 - moved[..., None])[..., 0] += moved
