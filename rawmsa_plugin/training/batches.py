"""Chains as padded tensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rawmsa_hooks.scales import SS8_STATES
from rawmsa_hooks.topology import TOPOLOGY_STATES
from rawmsa_plugin.datasets.chains import DISORDER_STATES, Chain, classes_of
from rawmsa_plugin.msa.tokens import PAD, tokenize
from rawmsa_plugin.networks.joint.steering import Known
from rawmsa_plugin.training.stretches import ADDED

IGNORE = -100


class Batch(NamedTuple):
    """Tokens (B N L), backbones (B L 3 3, NaN where unknown), and B x L labels, which are IGNORE where unknown.

    `ss8` is coil where `added` marks a residue of a simulated stretch.
    """

    tokens: Tensor
    backbone: Tensor
    ss8: Tensor
    rsa: Tensor
    added: Tensor
    disorder: Tensor
    topology: Tensor
    known: Known | None = None


def collate(chains: Sequence[Chain], rows: int = 0, columns: int = 0) -> Batch:
    """Pad the chains to one shape that is at least `rows` x `columns`."""
    rows, columns = np.max([(rows, columns), *(chain.alignment.letters.shape for chain in chains)], axis=0)
    shape = len(chains), columns
    tokens = np.full((len(chains), rows, columns), PAD, np.uint8)
    backbone = np.full((*shape, 3, 3), np.nan, np.float32)
    rsa, added = np.zeros(shape, np.float32), np.zeros(shape, bool)
    ss8, disorder, topology = (np.full(shape, IGNORE) for _ in range(3))
    for place, chain in enumerate(chains):
        depth, length = chain.alignment.letters.shape
        tokens[place, :depth, :length] = tokenize(chain.alignment.letters)
        backbone[place, :length], rsa[place, :length] = chain.backbone, chain.rsa
        ss8[place, :length] = classes_of(chain.ss8.replace(ADDED, "C"), SS8_STATES, IGNORE)
        added[place, :length] = classes_of(chain.ss8, ADDED) == 0
        disorder[place, :length] = _disorder_classes(chain)
        topology[place, : len(chain.topology)] = classes_of(chain.topology, TOPOLOGY_STATES, IGNORE)
    return Batch._make([*map(torch.from_numpy, (tokens, backbone, ss8, rsa, added, disorder, topology)), None])


def _disorder_classes(chain: Chain) -> NDArray[np.int64]:
    """Measured disorder; or else order in the membrane and between the first and the last helix or strand."""
    if chain.disorder:
        classes = classes_of(chain.disorder, DISORDER_STATES, IGNORE)
    else:
        classes = np.full(chain.alignment.length, IGNORE)
        regular = np.flatnonzero(classes_of(chain.ss8, "HE") >= 0)
        if len(regular):  # the ends of a crystal's chain may have been cut to what was seen
            inner = slice(regular[0], regular[-1] + 1)
            classes[inner] = np.where(chain.observed[inner], 0, IGNORE)
    classes[np.flatnonzero(classes_of(chain.topology, "HB") >= 0)] = 0
    classes[classes_of(chain.ss8, ADDED) == 0] = 1
    return classes
