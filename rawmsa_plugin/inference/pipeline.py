"""From an alignment to features: split into domains, choose rows, run, stitch and decode."""

import threading
from collections import defaultdict
from contextlib import nullcontext

import torch

from rawmsa_hooks import Alignment, Provenance, ProviderError
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin._util.devices import isolated
from rawmsa_plugin.inference.cautions import about_depth, about_loose_stretches
from rawmsa_plugin.inference.decoding import decode
from rawmsa_plugin.inference.memory import require_memory
from rawmsa_plugin.inference.passes import Pass, joint_pass, plain_pass, scout_pass
from rawmsa_plugin.inference.unstructured import ordered_core, with_loose_ends
from rawmsa_plugin.msa.domains import split_domains
from rawmsa_plugin.msa.rows import choose_rows, distinct_rows
from rawmsa_plugin.msa.tokens import Tokens, tokenize
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint.network import JointNetwork

_gpu_turns: defaultdict[torch.device, threading.Lock] = defaultdict(threading.Lock)


def run(name: str, network: Network, alignment: Alignment, max_rows: int | None, pairs: bool) -> dict[str, Feature]:
    """Return every feature that the network predicts. Without `pairs`, `joint` stops at its quick head."""
    device, max_rows = network.device, max_rows or network.max_rows
    require_memory(name, network, min(alignment.depth, max_rows), alignment.length, pairs)
    tokens = tokenize(alignment.letters)
    domains = []
    with _gpu_turns[device] if device.type == "cuda" else nullcontext(), isolated(device):
        if isinstance(network, JointNetwork):
            tokens = distinct_rows(tokens)
            domains = split_domains(tokens)
            found = _by_domain(network, tokens, domains, max_rows, pairs)
        else:
            found = plain_pass(network, tokens[: min(max_rows, network.max_rows)])
        if not all(values.sum().isfinite() for values in found.heads.values()):
            raise ProviderError(f"model {name!r} gave values that are not finite for {alignment.name!r}")
        heads = {head: values.cpu().numpy() for head, values in found.heads.items()}
    provenance = Provenance(
        model=name,
        query_name=alignment.name,
        query_row=alignment.query_row,
        rows_read=alignment.depth + alignment.rows_dropped,
        rows_kept=found.rows,
        effective_depth=round(found.depth, 2),
        cautions=(*alignment.cautions, *about_depth(alignment, found.depth), *about_loose_stretches(heads)),
        domains=tuple((span.start, span.stop) for span in domains),
    )
    return decode(heads, provenance)


def _by_domain(network: JointNetwork, tokens: Tokens, domains: list[slice], max_rows: int, pairs: bool) -> Pass:
    """Predict each domain from its own rows, as in training, and what lies between domains from all of them."""
    if len(domains) == 1:
        return _without_ends(network, tokens, max_rows, pairs)
    heads = _without_ends(network, tokens, max_rows, pairs).heads if pairs else {}
    parts = []
    for span in domains:
        parts.append(_without_ends(network, distinct_rows(tokens[:, span]), max_rows, pairs))
        for name in heads.keys() & PAIR_BINS:
            heads[name][span, span] = parts[-1].heads.pop(name)
    heads |= {name: torch.cat([part.heads[name] for part in parts]) for name in parts[0].heads}
    rows = min(1 + sum(part.rows - 1 for part in parts), len(tokens))  # each part counts the query
    return Pass(heads, rows, min(1 + sum(part.depth - 1 for part in parts), rows))


def _without_ends(network: JointNetwork, tokens: Tokens, max_rows: int, pairs: bool) -> Pass:
    """Leave loose ends to the scout: they would make the rest seem larger, and so more buried, than it is."""
    chosen = choose_rows(tokens, max_rows, not pairs)
    whole = scout_pass(network, chosen)
    everything = slice(0, tokens.shape[1])
    core = ordered_core(whole["loose"][:, 1]) if whole else everything
    if core == everything:
        return joint_pass(network, chosen, pairs)
    inner = joint_pass(network, choose_rows(distinct_rows(tokens[:, core]), max_rows, not pairs), pairs)
    with_loose_ends(inner.heads, whole, core)
    return inner
