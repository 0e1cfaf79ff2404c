"""Contacts between two chains, from the rows that were paired."""

import math

import torch
from torch import Tensor

from rawmsa_hooks import Target
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import CONTACT_BINS, PAIR_BINS
from rawmsa_plugin.inference.passes import Pass, joint_pass
from rawmsa_plugin.inference.steering import Guidance
from rawmsa_plugin.msa.rows import distinct_rows, diverse_rows
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.joint.network import JointNetwork

_LEAST_PROBABILITY = 1e-6


def interface_pass(network: JointNetwork, target: Target, max_rows: int, guidance: Guidance) -> Pass:
    """The pair heads over two joined chains. Unpaired rows would blur the couplings between them, and are not used."""
    tokens = diverse_rows(distinct_rows(tokenize(target.paired_letters())), max_rows)
    found = joint_pass(network, tokens, pairs=True, chain_lengths=target.chain_lengths, guidance=guidance)
    heads = {name: found.heads[name] for name in PAIR_BINS}
    first, second = chain_spans(target.chain_lengths)
    doubt = network.config.calibration.interface / math.sqrt(found.depth)
    links = _known_links(guidance, first.stop)  # most of that doubt is whether the chains bind at all
    _calibrate(heads["dist"][first, second], doubt / (1 + links) ** 2)
    heads["dist"][second, first] = heads["dist"][first, second].transpose(0, 1)
    return found._replace(heads=heads)


def _known_links(guidance: Guidance, junction: int) -> float:
    """The summed confidence of the measured pairs that join the two chains."""
    _, i, j = guidance.measured.places.T
    return guidance.measured.confidence[(i < junction) != (j < junction)].sum().item()


def _calibrate(dist: Tensor, penalty: float) -> None:
    """Rescale the bins within and beyond contact, in place, so that the log odds of a contact fall by `penalty`."""
    contact = dist[..., CONTACT_BINS].sum(-1, keepdim=True).clamp(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    calibrated = torch.sigmoid(contact.logit() - penalty)
    within = dist[..., CONTACT_BINS] * (calibrated / contact)
    dist.mul_((1 - calibrated) / (1 - contact))
    dist[..., CONTACT_BINS] = within
    dist.div_(dist.sum(-1, keepdim=True))
