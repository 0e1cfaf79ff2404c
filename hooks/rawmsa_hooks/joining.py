"""Join the predictions of a complex's chains and interfaces into one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.features import Contacts
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.scales import Floats
from rawmsa_hooks.target import Target

Interfaces = Mapping[tuple[int, int], Contacts]
"""For chains a < b, contacts over those two joined. Only the pairs between them are used."""


def join(target: Target, chains: Sequence[Prediction], interfaces: Interfaces) -> Prediction:
    """Return the whole. Two chains without an interface are beyond 20 A of each other."""
    if len(chains) == 1:
        return replace(chains[0], copies=target.copies)
    features: dict[str, Any] = {}
    for name in chains[0].features():
        parts = [chain.features()[name] for chain in chains]
        features[name] = _join_feature(parts, target.chain_lengths, interfaces if name == "contacts" else {})
    return Prediction(
        name=target.name,
        sequence=target.sequence,
        chain_lengths=target.chain_lengths,
        copies=target.copies,
        coverage=np.concatenate([chain.coverage for chain in target.chains]),
        **features,
    )


def _join_feature(parts: Sequence[Feature], chain_lengths: Sequence[int], interfaces: Interfaces) -> Feature:
    runs = [replace(run, chains=(chain,)) for chain, part in enumerate(parts) for run in part.provenance]
    runs += [replace(run, chains=chains) for chains, part in interfaces.items() for run in part.provenance]
    arrays: dict[str, Any] = {}
    for name, spec in parts[0].specs().items():
        if any(getattr(part, name) is None for part in (*parts, *interfaces.values())):
            continue
        within = [getattr(part, name) for part in parts]
        if spec.shape[:2] == ("L", "L"):
            between = {chains: getattr(part, name) for chains, part in interfaces.items()}
            arrays[name] = _join_maps(within, between, chain_lengths)
        else:
            arrays[name] = np.concatenate(within)
    return type(parts[0])(provenance=tuple(runs), **arrays)


def _join_maps(
    within: Sequence[Floats], between: Mapping[tuple[int, int], Floats], chain_lengths: Sequence[int]
) -> Floats:
    spans, length = chain_spans(chain_lengths), sum(chain_lengths)
    whole = np.zeros((length, length, *within[0].shape[2:]), np.float32)
    if whole.ndim == 3:
        whole[..., 0] = 1
    for span, values in zip(spans, within, strict=True):
        whole[span, span] = values
    for (a, b), values in between.items():
        first, second = chain_spans([chain_lengths[a], chain_lengths[b]])
        whole[spans[a], spans[b]], whole[spans[b], spans[a]] = values[first, second], values[second, first]
    return whole
