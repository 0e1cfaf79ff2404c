"""The classes that the networks predict, by the name of the head that predicts them."""

from rawmsa_hooks.scales import TORSION_BINS
from rawmsa_hooks.topology import TOPOLOGY_STATES

RSA_EDGES = (0.01, 0.04, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.56, 0.62, 0.7, 0.8, 0.9)
"""Upper edges of the fine RSA classes; they include the edges of the four coarse ones."""

JOINT_RESIDUE_HEADS = {"ss8": 8, "rsa": len(RSA_EDGES) + 1, "backbone_phi": TORSION_BINS, "backbone_psi": TORSION_BINS}
QUICK = "quick_"
"""The prefix of the residue heads that `joint` reads before its pair stage."""
SCOUT = "scout_"
"""The prefix of the heads of its scout."""
SCOUT_HEADS = JOINT_RESIDUE_HEADS | {"loose": 2}
"""Class 1 of ``loose`` is a residue of a tag, a signal peptide, a linker or a disordered stretch."""

REGION_HEADS = {"disorder": 2, "topology": len(TOPOLOGY_STATES)}
"""Class 1 of ``disorder`` is a disordered residue."""

RESIDUE_HEADS = JOINT_RESIDUE_HEADS | {"ss3": 3, "rsa4": 4}
CMAP_SEPARATION = 7
"""As in the paper, ``contact`` (class 1 of 2) is trained only on pairs at least this far apart along the chain."""

FEATURE_OF_HEAD = {"ss8": "ss", "ss3": "ss", "rsa": "rsa", "rsa4": "rsa", "dist": "contacts", "contact": "contacts"}
FEATURE_OF_HEAD |= {name: name for name in REGION_HEADS}
