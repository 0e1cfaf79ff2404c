"""The `joint` network, assembled."""

from dataclasses import replace

import torch
from torch import Tensor

from rawmsa_hooks import InputError
from rawmsa_hooks.features import LONG_RANGE, PAIR_BINS
from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin.inference import banded, winograd
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.inference.unstructured import loosen_pairs, ordered_core, with_loose_ends
from rawmsa_plugin.msa.domains import split_domains
from rawmsa_plugin.msa.rows import choose_rows, distinct_rows
from rawmsa_plugin.msa.tokens import PAD, Tokens
from rawmsa_plugin.networks.base import Inference, Network
from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS, QUICK, SCOUT
from rawmsa_plugin.networks.joint.config import JointConfig
from rawmsa_plugin.networks.joint.pair_blocks import PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.residues import ResidueStack
from rawmsa_plugin.networks.joint.rows import PooledRows, RowEncoder
from rawmsa_plugin.networks.joint.scout import Scout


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
        self.scout = Scout(config.single, config.dropout) if config.scout else None
        self.finds_loose, self.scout_only = config.scout, False

    def train_only(self, part: str) -> None:
        if part != "scout":
            raise InputError(f"part must be 'scout', not {part!r}")
        self.scout = self.scout or Scout(self.config.single, self.config.dropout)
        self.config, self.finds_loose, self.scout_only = replace(self.config, scout=True), True, True
        self.requires_grad_(False)
        self.scout.requires_grad_()

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        mask = tokens[:, 0] != PAD
        if self.scout_only:  # pooled one by one, since rows of padding would cost more than the scout
            single = torch.cat([self.rows(each[None, each[:, 0] != PAD]).single for each in tokens])
            return _prefixed(SCOUT, self._scout(single, mask[..., None]))
        pair_mask = mask[:, :, None] & mask[:, None]
        rows = self.rows(tokens)
        single, quick = self.quick(rows.single, mask[..., None])
        pair = self.pair_encoder(self.rows.for_pairs(rows), single, pair_mask)
        for block in self.pair_blocks:
            pair = block(pair, pair_mask)
        pair_logits, single = self.readout(pair, single, pair_mask)
        _, final = self.final(single, mask[..., None])
        return (
            _prefixed(SCOUT, self._scout(rows.single, mask[..., None])) | _prefixed(QUICK, quick) | final | pair_logits
        )

    def _scout(self, single: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        return self.scout(single, mask) if self.scout else {}

    def infer(self, tokens: Tokens, max_rows: int, quick: bool = False) -> Inference:
        """Predict each domain from its own rows, as in training, and what lies between domains from all of them."""
        domains = split_domains(tokens := distinct_rows(tokens))
        if len(domains) == 1:
            return self._infer_core(tokens, max_rows, quick)
        heads, parts = {} if quick else self._infer_core(tokens, max_rows, quick).heads, []
        for span in domains:
            parts.append(self._infer_core(distinct_rows(tokens[:, span]), max_rows, quick))
            for name in heads.keys() & PAIR_BINS:
                heads[name][span, span] = parts[-1].heads.pop(name)
        heads |= {name: torch.cat([part.heads[name] for part in parts]) for name in parts[0].heads}
        rows = min(1 + sum(part.rows - 1 for part in parts), len(tokens))  # each part counts the query
        return Inference(heads, rows, min(1 + sum(part.depth - 1 for part in parts), rows))

    def _infer_core(self, tokens: Tokens, max_rows: int, quick: bool) -> Inference:
        """Leave loose ends to the scout: they would make the rest seem larger, and so more buried, than it is."""
        rows, scouted = self._read(choose_rows(tokens, max_rows, quick))
        whole = _probabilities(scouted)
        if not whole or (core := ordered_core(whole["loose"][:, 1])) == slice(0, tokens.shape[1]):
            return self._predict(rows, scouted, quick)
        del rows
        inner = self.infer_rows(choose_rows(distinct_rows(tokens[:, core]), max_rows, quick), quick)
        with_loose_ends(inner.heads, whole, core)
        return inner

    def infer_rows(self, tokens: Tokens, quick: bool) -> Inference:
        """Predict from exactly these rows and columns. The quick head needs no whitening and no pair stage."""
        return self._predict(*self._read(tokens), quick)

    def _read(self, tokens: Tokens) -> tuple[PooledRows, dict[str, Tensor]]:
        rows = self.rows(torch.from_numpy(tokens).to(self.device)[None])
        return rows, self._scout(rows.single)

    def _predict(self, rows: PooledRows, scouted: dict[str, Tensor], quick: bool) -> Inference:
        single, residues = self.quick(rows.single)
        pairs: dict[str, Tensor] = {}
        calibration, depth = self.config.calibration, rows.weight.sum().item()
        if not quick:
            with Bands(self.device, single.shape[1], has_fast_bfloat16(self.device)) as bands:
                pair = banded.encode(bands, self.pair_encoder, self.rows.for_pairs(rows), single)
                banded.run_blocks(bands, list(self.pair_blocks), pair)  # type: ignore[arg-type]
                pairs, gates = banded.read_out(bands, self.readout, pair)
                banded.to_probabilities(bands, pairs, calibration.dist)
            _doubt_long_range(pairs, calibration.doubt / depth**2)
            _, residues = self.final(self.readout.gather(gates, single))
        elif scouted:
            residues = {name: logits.lerp(scouted[name], calibration.quick_scout) for name, logits in residues.items()}
        ss8, rsa = (calibration.quick_ss8, calibration.quick_rsa) if quick else (calibration.ss8, calibration.rsa)
        heads = _probabilities(residues | {"ss8": residues["ss8"] / ss8, "rsa": residues["rsa"] / rsa})
        if scouted:  # only the scout knows what a loose residue is like
            second = _probabilities(scouted)
            heads = second | {name: values.lerp(second[name], second["loose"][:, 1:]) for name, values in heads.items()}
            loosen_pairs(pairs, second["loose"][:, 1])
        return Inference(heads | pairs, rows.tokens.shape[1], depth)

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


def _prefixed(prefix: str, logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: each for name, each in logits.items()}


def _probabilities(logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: each[0].softmax(-1) for name, each in logits.items()}


def _doubt_long_range(pairs: dict[str, Tensor], share: float) -> None:
    if share < 1e-3:
        return
    for values in pairs.values():
        moved = values.new_full(values.shape[:2], share).triu(LONG_RANGE)
        moved = moved + moved.T
        values.mul_(1 - moved[..., None])[..., 0] += moved
