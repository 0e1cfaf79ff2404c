"""Run one network on one alignment."""

import threading
from collections import defaultdict
from contextlib import nullcontext

import torch

from rawmsa_hooks import Alignment, InputError, Provenance, ProviderError
from rawmsa_hooks.features import Feature
from rawmsa_plugin._util.resources import available_bytes
from rawmsa_plugin.inference.cautions import about_depth, about_loose_stretches
from rawmsa_plugin.inference.decoding import decode
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.base import Network

_ALWAYS_FITS = 200 << 20
_gpu_turns: defaultdict[torch.device, threading.Lock] = defaultdict(threading.Lock)


def run(name: str, network: Network, alignment: Alignment, max_rows: int | None, quick: bool) -> dict[str, Feature]:
    """Return every feature that the network predicts."""
    device, max_rows = network.device, max_rows or network.max_rows
    _check_memory(name, network, min(alignment.depth, max_rows), alignment.length, quick)
    turn = _gpu_turns[device] if device.type == "cuda" else nullcontext()
    with turn, torch.inference_mode(), torch.autocast(device.type, enabled=False):
        found, rows, depth = network.infer(tokenize(alignment.letters), max_rows, quick)
        if not all(values.sum().isfinite() for values in found.values()):
            raise ProviderError(f"model {name!r} gave values that are not finite for {alignment.name!r}")
        heads = {head: values.cpu().numpy() for head, values in found.items()}
    provenance = Provenance(
        model=name,
        query_name=alignment.name,
        query_row=alignment.query_row,
        rows_read=alignment.depth + alignment.rows_dropped,
        rows_kept=rows,
        effective_depth=round(depth, 2),
        cautions=(*alignment.cautions, *about_depth(alignment, depth), *about_loose_stretches(heads)),
    )
    return decode(heads, provenance)


def _check_memory(name: str, network: Network, rows: int, length: int, quick: bool) -> None:
    if (needed := network.working_bytes(rows, length, quick)) < _ALWAYS_FITS:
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
            "use --only ss,rsa (model 'joint-quick'), cut the chain into domains, "
            "or lower --max-rows"
        )
