"""The `rotamers` network: from a backbone, the chance and the chi angles of each side chain's rotamers."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.graphs.geometry import EDGE_FEATURES, NODE_FEATURES, Graph, features_of
from rawmsa_plugin.networks.graphs.layers import GraphConfig, GraphStack
from rawmsa_plugin.structures.amino_acids import MOST_CHIS, SYMMETRIC_CHI, chi_atoms

_STAGGERED, _AROUND = (-60, 180, 60), (-150, -90, -30, 30, 90, 150)
_PLANAR = {("D", 2): (-60, 0, 60), ("E", 3): (-60, 0, 60), ("F", 2): (-30, 30, 90), ("Y", 2): (-30, 30, 90)}
_PLANAR_AND_ASYMMETRIC = {("N", 2), ("H", 2), ("W", 2), ("Q", 3)}
_PUCKERS = [(27, -35), (-27, 37)]
_MOST_ROTAMERS, _MOST_FAMILIES = 81, 18  # a family is the rotamers that share chi1 and chi2
_PRIOR_GAIN = 8  # so that the rotamers' frequencies are learnt as fast as the weights


class Rotamers(NamedTuple):
    """L x R log probabilities, which are minus infinity beyond a residue's rotamers, and L x R x 4 radians."""

    log_probability: Tensor
    chi: Tensor


def _wells(letter: str) -> list[tuple[int, ...]]:
    if letter == "P":
        return list(_PUCKERS)
    keys = [(letter, chi + 1) for chi in range(len(chi_atoms(letter)))]
    return list(product(*(_AROUND if key in _PLANAR_AND_ASYMMETRIC else _PLANAR.get(key, _STAGGERED) for key in keys)))


class RotamerNetwork(Network):
    """The backbone decides between families and adjusts their chi1 and chi2. The outer chis follow their statistics."""

    heads = ()
    wells: Tensor
    families: Tensor
    periods: Tensor

    def __init__(self, config: GraphConfig) -> None:
        super().__init__()
        self.config, kinds = config, [*LETTERS, "X"]
        wells = np.zeros((len(kinds), _MOST_ROTAMERS, MOST_CHIS))
        families, periods = np.full(wells.shape[:2], -1), np.full((len(kinds), MOST_CHIS), math.tau)
        for kind, letter in enumerate(kinds):
            own = _wells(letter)
            starts = list(dict.fromkeys(well[:2] for well in own))
            wells[kind, : len(own), : len(own[0])] = np.radians(own)
            families[kind, : len(own)] = [starts.index(well[:2]) for well in own]
            if letter in SYMMETRIC_CHI:
                periods[kind, SYMMETRIC_CHI[letter] - 1] = math.pi
        for name, values in (("wells", wells), ("families", families), ("periods", periods)):
            self.register_buffer(name, torch.from_numpy(values), persistent=False)
        self.stack = GraphStack(NODE_FEATURES, EDGE_FEATURES, config)
        self.head = nn.Linear(config.node, _MOST_FAMILIES * 3)
        self.head_of_kind = nn.Linear(config.node, len(kinds) * _MOST_FAMILIES)
        self.head_prior = nn.Parameter(torch.zeros(len(kinds), _MOST_ROTAMERS * (1 + MOST_CHIS)))

    def forward(self, graph: Graph) -> Rotamers:
        kinds = graph.tokens
        nodes, _ = self.stack(*features_of(graph), graph.neighbours)
        by_family = self.head(nodes).float().unflatten(1, (-1, 3))
        by_kind = self.head_of_kind(nodes).float().unflatten(1, (-1, _MOST_FAMILIES))
        logits = by_family[..., 0] + by_kind.take_along_dim(kinds[:, None, None], 1)[:, 0]
        families, prior = (
            self.families[kinds],
            self.head_prior.index_select(0, kinds).unflatten(1, (_MOST_ROTAMERS, -1)),
        )
        chosen = families.clamp(min=0)
        logits = (logits.gather(1, chosen) + _PRIOR_GAIN * prior[..., 0]).masked_fill(families < 0, -torch.inf)
        shifts = 0.2 * by_family[..., 1:].gather(1, chosen[..., None].expand(-1, -1, 2))
        adjusted = prior[..., 1:] + nn.functional.pad(shifts, (0, MOST_CHIS - 2))
        is_ring = (kinds == LETTERS.index("P"))[:, None, None]  # it closes only at its two puckers
        return Rotamers(logits.log_softmax(-1), self.wells[kinds] + adjusted * ~is_ring)

    def deviations(self, kinds: Tensor, chi: Tensor, true_chi: Tensor) -> Tensor:
        """How far L x R x 4 angles are from L x 4 true ones, allowing for symmetric ends; 0 where those are NaN."""
        periods = self.periods[kinds, None]
        return ((chi - true_chi.nan_to_num()[:, None] + periods / 2) % periods - periods / 2) * true_chi.isfinite()[
            :, None
        ]
