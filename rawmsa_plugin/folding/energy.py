"""The energy that folding lowers: the restraints, the peptide bonds, and repulsion between atoms."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from scipy.spatial import KDTree
from torch import Tensor

from rawmsa_hooks import Atom, Restraints
from rawmsa_hooks.chains import separation
from rawmsa_plugin.folding.frames import ANGLE_AT_C, ANGLE_AT_N, ATOMS, CA_C, N_CA, PEPTIDE_BOND
from rawmsa_plugin.folding.measures import measure, places_of
from rawmsa_plugin.folding.terms import restraint_terms

_RADII = (1.5, 2.0, 1.7, 1.9, 1.3)  # of `ATOMS`; N and O are small enough to form a hydrogen bond
_NEIGHBOURHOOD = 6.0
_PLANARITY = 0.3  # the weight of a peptide's twist, beside that of its lengths


def _third_side(a: float, b: float, angle: float) -> float:
    return math.sqrt(a * a + b * b - 2 * a * b * math.cos(angle))


# Three distances from one residue to the next fix the peptide bond's length and its two angles.
_LINKS = {
    ("C", "N"): PEPTIDE_BOND,
    ("CA", "N"): _third_side(CA_C, PEPTIDE_BOND, ANGLE_AT_C),
    ("C", "CA"): _third_side(N_CA, PEPTIDE_BOND, ANGLE_AT_N),
}


class Energy:
    """Scores L x 5 x 3 atoms."""

    def __init__(self, restraints: Restraints, device: torch.device) -> None:
        self.device, self.chain_lengths = device, restraints.chain_lengths
        self.terms = restraint_terms(restraints, device)
        radii = np.tile(_RADII, (len(restraints.sequence), 1))
        radii[[letter == "G" for letter in restraints.sequence], ATOMS.index("CB")] = -np.inf
        self.radii = radii.ravel()
        residues = np.arange(len(restraints.sequence) - 1)
        bonded = residues[separation(self.chain_lengths, residues, residues + 1) == 1].tolist()  # each to the next
        links = [(Atom(i, first), Atom(i + 1, second)) for first, second in _LINKS for i in bonded]
        self.links = places_of(links, 2, device)
        self.link_lengths = torch.tensor([*_LINKS.values()], dtype=torch.float32, device=device).repeat_interleave(
            len(bonded)
        )
        planes = [(Atom(i, "CA"), Atom(i, "C"), Atom(i + 1, "N"), Atom(i + 1, "CA")) for i in bonded]
        self.planes = places_of(planes, 4, device)

    def find_neighbours(self, atoms: Tensor) -> None:
        """List the atoms that are near enough to collide in the next few steps."""
        pairs = KDTree(atoms.detach().flatten(0, 1).cpu().numpy()).query_pairs(_NEIGHBOURHOOD, output_type="ndarray")
        closest = self.radii[pairs].sum(1)
        kept = (separation(self.chain_lengths, *(pairs // len(ATOMS)).T) >= 2) & (closest > 0)
        self.neighbours = torch.from_numpy(pairs[kept].T.copy()).to(self.device)
        self.closest = torch.from_numpy(closest[kept]).float().to(self.device)

    def __call__(self, atoms: Tensor, bonding: float, repulsion: float) -> Tensor:
        """`bonding` and `repulsion` weigh the chain's own terms, which start weak so that it can untangle."""
        atoms = atoms.flatten(0, 1)
        stretch = (measure(atoms, self.links) - self.link_lengths).square().sum()
        twist = (1 + measure(atoms, self.planes).cos()).sum()
        overlap = F.relu(self.closest - measure(atoms, self.neighbours)).square().sum()
        return bonding * (stretch + _PLANARITY * twist) + sum(term(atoms) for term in self.terms) + repulsion * overlap
