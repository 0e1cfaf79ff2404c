"""One calibrated pass of a network over rows that are already chosen."""

from typing import NamedTuple

import torch
from torch import Tensor

from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin.inference.banded import BandedKernels
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.inference.calibration import pair_probabilities, probabilities
from rawmsa_plugin.inference.unstructured import loosen_pairs
from rawmsa_plugin.msa.similarity import effective_depth
from rawmsa_plugin.msa.tokens import Tokens
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS, QUICK, SCOUT
from rawmsa_plugin.networks.joint.network import JointNetwork


class Pass(NamedTuple):
    """Class probabilities by head, without a batch axis; and the number and effective depth of the rows used."""

    heads: dict[str, Tensor]
    rows: int
    depth: float


def as_batch(tokens: Tokens, network: Network) -> Tensor:
    """N x L tokens as a batch of one, on the network's device."""
    return torch.from_numpy(tokens).to(network.device)[None]


def plain_pass(network: Network, tokens: Tokens) -> Pass:
    """Run a network that needs no calibration."""
    return Pass(probabilities(network(as_batch(tokens, network))), len(tokens), effective_depth(tokens))


def scout_pass(network: JointNetwork, tokens: Tokens) -> dict[str, Tensor]:
    """The scout's probabilities, if there is a scout."""
    logits = network.scout_logits(network.rows(as_batch(tokens, network)).single)
    return probabilities({name.removeprefix(SCOUT): each for name, each in logits.items()})


def joint_pass(network: JointNetwork, tokens: Tokens, pairs: bool) -> Pass:
    """Run `joint`: all of it, or without `pairs` only up to the quick head."""
    calibration = network.config.calibration
    rows = network.rows(as_batch(tokens, network))
    depth = rows.weight.sum().item()
    scouted = {name.removeprefix(SCOUT): each for name, each in network.scout_logits(rows.single).items()}
    pair_heads: dict[str, Tensor] = {}
    if pairs:
        with Bands(network.device, tokens.shape[1], has_fast_bfloat16(network.device)) as bands:
            logits = network.trunk(rows, BandedKernels(bands))
            pair_heads = pair_probabilities(bands, logits, calibration, depth)
        residue_logits = {name: logits[name] for name in JOINT_RESIDUE_HEADS}
        temperatures = {"ss8": calibration.ss8, "rsa": calibration.rsa}
    else:
        logits = network.trunk(rows, None)
        residue_logits = {name: logits[QUICK + name] for name in JOINT_RESIDUE_HEADS}
        if scouted:
            residue_logits = {
                name: x.lerp(scouted[name], calibration.quick_scout) for name, x in residue_logits.items()
            }
        temperatures = {"ss8": calibration.quick_ss8, "rsa": calibration.quick_rsa}
    heads = probabilities(residue_logits, temperatures)
    if scouted:  # only the scout knows what a loose residue is like
        second = probabilities(scouted)
        heads = second | {name: values.lerp(second[name], second["loose"][:, 1:]) for name, values in heads.items()}
        loosen_pairs(pair_heads, second["loose"][:, 1])
    return Pass(heads | pair_heads, len(tokens), depth)
