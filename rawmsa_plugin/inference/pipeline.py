"""From an alignment to features: find regions, split into domains, choose rows, run, stitch and decode."""

from dataclasses import replace
from typing import cast

import numpy as np

from rawmsa_hooks import Alignment, Contacts, Disorder, Provenance, ProviderError, Settings, Target, Topology
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.host import plain_provenance
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.devices import isolated
from rawmsa_plugin.inference.cautions import about_depth, about_missing_hits, about_pairing, about_unstructured
from rawmsa_plugin.inference.decoding import decode
from rawmsa_plugin.inference.interfaces import interface_pass
from rawmsa_plugin.inference.memory import require_memory
from rawmsa_plugin.inference.passes import Pass, plain_pass, regions_pass
from rawmsa_plugin.inference.steering import Guidance
from rawmsa_plugin.inference.stitching import Stretch, by_domain
from rawmsa_plugin.inference.unstructured import blend_with_coil, unstructured_share
from rawmsa_plugin.msa.domains import split_domains
from rawmsa_plugin.msa.rows import choose_rows, distinct_rows
from rawmsa_plugin.msa.tokens import Tokens, tokenize
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.regions import RegionsNetwork


def run_joint(
    name: str, network: JointNetwork, regions: RegionsNetwork, alignment: Alignment, settings: Settings, pairs: bool
) -> dict[str, Feature]:
    """Predict every feature. Without `pairs`, the network stops at its quick head, and there are no contacts."""
    max_rows = settings.max_rows or network.max_rows
    require_memory(name, network, min(alignment.depth, max_rows), alignment.length, pairs)
    tokens = distinct_rows(tokenize(alignment.letters))
    domains = split_domains(tokens)
    with isolated(network.device):
        region_heads = _as_arrays(name, _regions(regions, tokens, max_rows))
        disorder, topology = (
            Disorder(disorder=region_heads["disorder"][:, 1]),
            Topology(topology=region_heads["topology"]),
        )
        guidance = Guidance.of(settings, network.device)
        chain = Stretch(tokens, guidance.without_tied_residues(unstructured_share(disorder, topology)), guidance)
        found, unstructured = by_domain(network, chain, domains, max_rows, pairs)
        blend_with_coil(found.heads, unstructured, chance=np.maximum(disorder.disorder, topology.topology[:, 0]))
        heads = _as_arrays(name, found) | region_heads
    cautions = [
        *about_depth(alignment, found.depth),
        *about_unstructured(unstructured),
        *about_missing_hits(alignment, unstructured),
    ]
    return decode(heads, _provenance(name, alignment, found, cautions, domains))


def run_interface(name: str, network: JointNetwork, target: Target, settings: Settings) -> Contacts:
    """Predict contacts over two joined chains, calibrated for the pairs between them."""
    max_rows, rows = settings.max_rows or network.max_rows, 1 + len(target.pairing)
    require_memory(name, network, min(rows, max_rows), len(target.sequence), pairs=True)
    with isolated(network.device):
        found = interface_pass(network, target, max_rows, Guidance.of(settings, network.device))
        heads = _as_arrays(name, found)
    provenance = Provenance(
        model=name,
        query_name=target.name,
        query_row=0,
        rows_read=rows,
        rows_kept=found.rows,
        effective_depth=round(found.depth, 2),
        cautions=tuple(about_pairing(rows - 1, found.depth)),
    )
    return cast(Contacts, decode(heads, provenance)["contacts"])


def run_regions(name: str, network: RegionsNetwork, alignment: Alignment, max_rows: int | None) -> dict[str, Feature]:
    """Predict disorder and topology alone. They need no deep alignment, so a shallow one gets no caution."""
    tokens = distinct_rows(tokenize(alignment.letters))
    with isolated(network.device):
        found = _regions(network, tokens, max_rows or network.max_rows)
        heads = _as_arrays(name, found)
    return decode(heads, _provenance(name, alignment, found, [], split_domains(tokens)))


def run_plain(name: str, network: Network, alignment: Alignment, max_rows: int | None) -> dict[str, Feature]:
    """Run one of the paper's networks on the first rows, as the paper did."""
    rows = min(alignment.depth, max_rows or network.max_rows, network.max_rows)
    require_memory(name, network, rows, alignment.length, pairs=True)
    with isolated(network.device):
        found = plain_pass(network, tokenize(alignment.letters[:rows]))
        heads = _as_arrays(name, found)
    return decode(heads, _provenance(name, alignment, found, [*about_depth(alignment, found.depth)], []))


def _regions(network: RegionsNetwork, tokens: Tokens, max_rows: int) -> Pass:
    return regions_pass(network, choose_rows(tokens, min(max_rows, network.max_rows), quick=True))


def _as_arrays(name: str, found: Pass) -> dict[str, Floats]:
    if not all(values.sum().isfinite() for values in found.heads.values()):
        raise ProviderError(f"model {name!r} gave values that are not finite")
    return {head: values.cpu().numpy() for head, values in found.heads.items()}


def _provenance(name: str, alignment: Alignment, found: Pass, cautions: list[str], domains: list[slice]) -> Provenance:
    return replace(
        plain_provenance(name, alignment),
        rows_kept=found.rows,
        effective_depth=round(found.depth, 2),
        cautions=(*alignment.cautions, *cautions),
        domains=tuple((span.start, span.stop) for span in domains),
    )
