"""Estimate the peak memory of a prediction, and refuse one that cannot fit."""

import torch

from rawmsa_hooks import InputError
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin._util.resources import available_bytes
from rawmsa_plugin.inference import winograd
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.paper.cmap import CmapNetwork
from rawmsa_plugin.networks.paper.ss_rsa import COLUMNS_AT_ONCE, SsRsaNetwork

_ALWAYS_FITS = 200 << 20
_FLOAT = 4
# Bytes for each cell of the alignment, or each pair of rows or residues, as measured.
_POOLING_A_CELL, _EXPANDING_A_CELL, _PRODUCTS_A_CELL, _WHITENING_A_CELL, _PAPER_A_CELL = 12, 100, 200, 300, 400
_OVERLAP_A_ROW_PAIR, _SCALARS_A_PAIR, _RESIDUE_STACK_A_CHANNEL = 24, 100, 50
_STORING_A_PAIR = 950  # the results, and their copies while they are stitched and written
_MOST_EXPANDED, _WINOGRAD_KERNELS = 200 << 20, 100 << 20


def require_memory(name: str, network: Network, rows: int, length: int, pairs: bool) -> None:
    """Raise `InputError`, with the estimate, if the network's device lacks room for the job."""
    needed = working_bytes(network, rows, length, pairs)
    if needed < _ALWAYS_FITS:
        return
    device = network.device
    if device.type == "cuda":
        free = torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device)
    else:
        free = available_bytes()
    if needed > free:
        raise InputError(
            f"{length:,} residues by {rows:,} rows need about {needed / 1e9:.1f} GB with model {name!r}, "
            f"and {device} has {free / 1e9:.1f} GB free; "
            "use --only ss,rsa (model 'joint-quick'), cut the chain into domains, or lower --max-rows"
        )


def working_bytes(network: Network, rows: int, length: int, pairs: bool) -> int:
    """Estimate the peak of one prediction, its results included. `pairs` says whether `joint` runs its pair stage."""
    config, cells = network.config, rows * length
    if isinstance(network, CmapNetwork):
        return 4 * _FLOAT * length**2 * (network.channels + config.filters) + _PAPER_A_CELL * cells
    if isinstance(network, SsRsaNetwork):
        channels = network.columns.features + config.hidden * max(config.window, 6)
        return 2 * _FLOAT * length * channels + _PAPER_A_CELL * rows * min(length, COLUMNS_AT_ONCE)
    residues = _RESIDUE_STACK_A_CHANNEL * config.single * length + _POOLING_A_CELL * cells
    residues += _OVERLAP_A_ROW_PAIR * rows**2
    if pairs and isinstance(network, JointNetwork):
        return residues + _pair_stage_bytes(network, cells, length)
    return residues + min(_EXPANDING_A_CELL * cells, _MOST_EXPANDED)


def _pair_stage_bytes(network: JointNetwork, cells: int, length: int) -> int:
    """The pair stage peaks in one of its steps."""
    half = has_fast_bfloat16(network.device)
    width, triangle, size = network.config.pair, network.config.triangle, 2 if half else _FLOAT
    whitening = _WHITENING_A_CELL * cells
    products = (size * width + _SCALARS_A_PAIR) * length**2 + _PRODUCTS_A_CELL * cells
    blocks = size * (width + max(width, 2 * triangle) + triangle) * length**2
    gates = network.readout.gates.out_features
    results = (size * width + _FLOAT * (gates + sum(PAIR_BINS.values()))) * length**2
    bands_under_way = Bands(network.device, length, half).working_bytes(winograd.TILE)
    storing = _STORING_A_PAIR * length**2 if network.device.type == "cpu" else 0
    return max(whitening, products, blocks, results, storing) + bands_under_way + _WINOGRAD_KERNELS
