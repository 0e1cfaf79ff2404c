"""Turn a network's class probabilities into the features of the hooks."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rawmsa_hooks import Accessibility, Contacts, Disorder, Provenance, SecondaryStructure, Topology
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.scales import CONTACT_BINS, PAIR_BINS, RSA4_EDGES, SS3_OF_SS8, SS3_STATES, Floats, likeliest_angle
from rawmsa_plugin.networks.heads import CMAP_SEPARATION, RSA_EDGES

_SS3_STARTS = [SS3_OF_SS8.index(state) for state in SS3_STATES]
_RSA4_STARTS = [0, *(RSA_EDGES.index(edge) + 1 for edge in RSA4_EDGES)]
_RSA_CENTRES = np.convolve([0, *RSA_EDGES, 1.05], [0.5, 0.5], "valid").astype(np.float32)
_RSA4_MEANS = np.array([0.01, 0.14, 0.37, 0.62], np.float32)  # of each class, over training chains


def decode(heads: Mapping[str, Floats], provenance: Provenance) -> dict[str, Feature]:
    """Coarse classes are sums of fine ones, so that the two cannot disagree. The arrays are made read-only."""
    run: dict[str, Any] = {"provenance": (provenance,)}
    features: dict[str, Feature] = {}
    if "ss8" in heads:
        phi, psi = heads["backbone_phi"], heads["backbone_psi"]
        features["ss"] = SecondaryStructure(
            ss3=np.add.reduceat(heads["ss8"], _SS3_STARTS, 1).clip(max=1),
            ss8=heads["ss8"],
            backbone_phi=likeliest_angle(phi),
            backbone_psi=likeliest_angle(psi),
            backbone_phi_bins=phi,
            backbone_psi_bins=psi,
            **run,
        )
    elif "ss3" in heads:
        features["ss"] = SecondaryStructure(ss3=heads["ss3"], **run)
    if "rsa" in heads:
        rsa4 = np.add.reduceat(heads["rsa"], _RSA4_STARTS, 1).clip(max=1)
        features["rsa"] = Accessibility(rsa=(heads["rsa"] * _RSA_CENTRES).sum(1), rsa4=rsa4, **run)
    elif "rsa4" in heads:
        features["rsa"] = Accessibility(rsa=(heads["rsa4"] * _RSA4_MEANS).sum(1), rsa4=heads["rsa4"], **run)
    if "dist" in heads:
        contact = heads["dist"][..., CONTACT_BINS].sum(-1).clip(max=1)
        distributions: dict[str, Any] = {name: heads[name] for name in PAIR_BINS}
        features["contacts"] = Contacts(contact=contact, **distributions, **run)
    elif "contact" in heads:
        trained = np.triu(heads["contact"][..., 1], CMAP_SEPARATION)
        features["contacts"] = Contacts(contact=trained + trained.T, **run)
    if "disorder" in heads:
        features["disorder"] = Disorder(disorder=heads["disorder"][:, 1].copy(), **run)
        features["topology"] = Topology(topology=heads["topology"], **run)
    for feature in features.values():
        for array in feature.arrays().values():
            array.flags.writeable = False
    return features
