"""Predict a chain in parts, as the network saw chains in training, and stitch the parts together."""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F

from rawmsa_hooks.scales import PAIR_BINS, Floats
from rawmsa_plugin.inference.passes import Pass, joint_pass
from rawmsa_plugin.inference.steering import Guidance
from rawmsa_plugin.inference.unstructured import ordered_core
from rawmsa_plugin.msa.rows import choose_rows, distinct_rows
from rawmsa_plugin.msa.tokens import Tokens
from rawmsa_plugin.networks.joint.network import JointNetwork


class Stretch(NamedTuple):
    """Some columns of a chain, with each residue's share of random coil and what is known of its pairs."""

    tokens: Tokens
    unstructured: Floats
    guidance: Guidance

    def within(self, span: slice) -> "Stretch":
        """The part of it in `span`."""
        if span == slice(0, self.tokens.shape[1]):
            return self
        return Stretch(distinct_rows(self.tokens[:, span]), self.unstructured[span], self.guidance.within(span))


def by_domain(
    network: JointNetwork, chain: Stretch, domains: list[slice], max_rows: int, pairs: bool
) -> tuple[Pass, Floats]:
    """Predict each domain from its own rows, and what lies between domains from all of them.

    Also return each residue's share of random coil, with 1 for the ends that the pair stage did not see.
    """
    tokens, unstructured, _ = chain
    shares = [_with_ends_set(unstructured[span]) for span in domains]
    if len(domains) == 1:
        return _without_ends(network, chain, max_rows, pairs), shares[0]
    heads = _without_ends(network, chain, max_rows, pairs).heads if pairs else {}
    parts = []
    for span in domains:
        parts.append(_without_ends(network, chain.within(span), max_rows, pairs))
        for name in heads.keys() & PAIR_BINS:
            heads[name][span, span] = parts[-1].heads.pop(name)
    heads |= {name: torch.cat([part.heads[name] for part in parts]) for name in parts[0].heads}
    rows = min(1 + sum(part.rows - 1 for part in parts), len(tokens))  # each part counts the query
    depth = min(1 + sum(part.depth - 1 for part in parts), rows)
    return Pass(heads, rows, depth), np.maximum(np.concatenate(shares), _with_ends_set(unstructured))


def _with_ends_set(unstructured: Floats) -> Floats:
    core, share = ordered_core(unstructured), np.ones_like(unstructured)
    share[core] = unstructured[core]
    return share


def _without_ends(network: JointNetwork, stretch: Stretch, max_rows: int, pairs: bool) -> Pass:
    """Leave unstructured ends to the quick head. They would make the rest seem larger, and so more buried."""
    tokens, length, core = stretch.tokens, len(stretch.unstructured), ordered_core(stretch.unstructured)
    ordered = stretch.within(core)
    inner = joint_pass(
        network, choose_rows(ordered.tokens, max_rows, quick=not pairs), pairs, guidance=ordered.guidance
    )
    if core == slice(0, length):
        return inner
    before, after = (
        [joint_pass(network, end, pairs=False).heads] if end.size else []
        for end in (tokens[:1, : core.start].copy(), tokens[:1, core.stop :].copy())
    )
    margins = core.start, length - core.stop
    for name, values in inner.heads.items():
        if name in PAIR_BINS:  # the ends' pairs are filled in later, as those of a random coil
            inner.heads[name] = F.pad(values, (0, 0, *margins, *margins))
        else:
            inner.heads[name] = torch.cat([part[name] for part in (*before, inner.heads, *after)])
    return inner
