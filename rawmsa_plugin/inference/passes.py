"""One calibrated pass of a network over rows that are already chosen."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import wraps
from typing import Concatenate, NamedTuple

import torch
from torch import Tensor

from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin._util.devices import has_fast_bfloat16
from rawmsa_plugin.inference.banded import BandedKernels
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.inference.calibration import pair_probabilities, probabilities
from rawmsa_plugin.inference.steering import Guidance
from rawmsa_plugin.msa.similarity import effective_depth
from rawmsa_plugin.msa.tokens import Tokens
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.heads import JOINT_RESIDUE_HEADS, QUICK, SCOUT
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.joint.steering import Known
from rawmsa_plugin.networks.regions import RegionsNetwork

_ROWS_A_KNOWN_PAIR_A_RESIDUE = 5
_turns: defaultdict[torch.device, threading.Lock] = defaultdict(threading.Lock)


class Pass(NamedTuple):
    """Class probabilities by head, without a batch axis; and the number and effective depth of the rows used."""

    heads: dict[str, Tensor]
    rows: int
    depth: float


def _in_turn[Kind: Network, **Rest](
    run: Callable[Concatenate[Kind, Rest], Pass],
) -> Callable[Concatenate[Kind, Rest], Pass]:
    """A GPU does one pass at a time. Meanwhile, other threads choose their rows and write their files."""

    @wraps(run)
    def waiting(network: Kind, /, *arguments: Rest.args, **options: Rest.kwargs) -> Pass:
        with nullcontext() if network.device.type == "cpu" else _turns[network.device]:
            return run(network, *arguments, **options)

    return waiting


def as_batch(tokens: Tokens, network: Network) -> Tensor:
    """N x L tokens as a batch of one, on the network's device."""
    return torch.from_numpy(tokens).to(network.device)[None]


@_in_turn
def plain_pass(network: Network, tokens: Tokens) -> Pass:
    """Run a network that needs no calibration."""
    return Pass(probabilities(network(as_batch(tokens, network))), len(tokens), effective_depth(tokens))


@_in_turn
def regions_pass(network: RegionsNetwork, tokens: Tokens) -> Pass:
    """Predict disorder and topology."""
    calibration, heads = network.config.calibration, {}
    with _fast_products(network):
        found = network(as_batch(tokens, network))
    for name, logits in _in_float32(found).items():
        offsets = logits.new_tensor(getattr(calibration, f"{name}_offsets"))
        heads[name] = (logits[0] / getattr(calibration, name) + offsets).softmax(-1)
    return Pass(heads, len(tokens), effective_depth(tokens))


@_in_turn
def joint_pass(
    network: JointNetwork,
    tokens: Tokens,
    pairs: bool,
    chain_lengths: Sequence[int] = (),
    guidance: Guidance | None = None,
) -> Pass:
    """Run `joint`: all of it, or without `pairs` only up to the quick head."""
    calibration = network.config.calibration
    rows = network.rows(as_batch(tokens, network))
    depth = rows.weight.sum().item()
    if not pairs:
        with _fast_products(network):
            quick, scout = network.trunk(rows, None), network.scout_logits(rows.single)
        logits = _with_scout(_in_float32(quick), _in_float32(scout), calibration.quick_scout)
        return Pass(
            probabilities(logits, {"ss8": calibration.quick_ss8, "rsa": calibration.quick_rsa}), len(tokens), depth
        )
    known = guidance and guidance.at_depth(depth)
    length = tokens.shape[1]
    overconfidence = guidance.overconfidence(depth, length) if guidance else 0
    with Bands(network.device, length, has_fast_bfloat16(network.device)) as bands:
        logits = network.trunk(rows, BandedKernels(bands, chain_lengths), chain_lengths, known)
        pair_heads = pair_probabilities(bands, logits, calibration, depth + _depth_worth(known, length), overconfidence)
    residue_logits = {name: logits[name] for name in JOINT_RESIDUE_HEADS}
    residue_heads = probabilities(residue_logits, {"ss8": calibration.ss8, "rsa": calibration.rsa})
    return Pass(residue_heads | pair_heads, len(tokens), depth)


def _fast_products(network: Network) -> torch.autocast:
    """Multiply in bfloat16 where that is fast. The residue blocks still add up in float32."""
    return torch.autocast(network.device.type, torch.bfloat16, enabled=has_fast_bfloat16(network.device))


def _in_float32(logits: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: each.float() for name, each in logits.items()}


def _depth_worth(known: Known | None, length: int) -> float:
    """Known pairs make up for missing rows, so long-range pairs are shrunk less. A loose bound counts for little."""
    if known is None:
        return 0
    tightness = (CONTACT_DISTANCE / known.bounds[:, 1]).clamp(max=1) ** 3
    return _ROWS_A_KNOWN_PAIR_A_RESIDUE * (known.confidence * tightness).sum().item() / length


def _with_scout(quick: dict[str, Tensor], scout: dict[str, Tensor], share: float) -> dict[str, Tensor]:
    """Mix the scout's logits into the quick head's, but not where the scout suspects a simulated stretch.

    It learnt to call those coil, and takes some membrane helices and ordered ends for them.
    """
    logits = {name: quick[QUICK + name] for name in JOINT_RESIDUE_HEADS}
    if not scout:
        return logits
    weight = share * scout[SCOUT + "loose"].softmax(-1)[..., :1]
    return {name: each.lerp(scout[SCOUT + name], weight) for name, each in logits.items()}
