"""DSSP states and accessible areas of a target's residues, by mdtraj."""

from collections.abc import Mapping

import numpy as np

from rawmsa_hooks import InputError, Site
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.structures.files import ANGSTROMS_PER_NM
from rawmsa_plugin.structures.reading import Structure
from rawmsa_plugin.structures.sites import NAME_OF
from rawmsa_plugin.structures.states import UNKNOWN

_BACKBONE = ("N", "CA", "C")
_LONGEST_PEPTIDE_BOND, _CARBONYL_BOND = 2.5, 1.231  # A
_SPHERE_POINTS = 240
_OXYGEN_NAMES = {"OC1": "O", "OT1": "O", "O1": "O"}  # force fields' names at the C-terminus


def backbone_of(structure: Structure, length: int) -> Floats:
    """L x 3 x 3 coordinates of N, CA and C; NaN for a residue that lacks any."""
    backbone = np.full((length, 3, 3), np.nan, np.float32)
    for residue, site in structure.placed_sites().items():
        if all(name in site.atoms for name in _BACKBONE):
            backbone[residue] = structure.coordinates[[site.atoms[name] for name in _BACKBONE]]
    return backbone


def has_side_chains(sites: Mapping[int, Site]) -> bool:
    """Whether most residues that should have atoms past CB do."""
    large = [site for site in sites.values() if site.letter not in "GAX"]
    return 2 * sum(any(name[1:2] == "G" for name in site.atoms) for site in large) >= len(large)


def measure(structure: Structure, length: int) -> tuple[str, Floats]:
    """Return each residue's DSSP state, and its area in A^2 with only the target's own heavy atoms around it.

    A residue without a backbone has the state `UNKNOWN`. A missing carbonyl oxygen is rebuilt in its peptide's plane.
    """
    import mdtraj

    backbone, sites = backbone_of(structure, length), structure.placed_sites()
    residues = np.flatnonzero(np.isfinite(backbone[:, 0, 0])).tolist()
    states, areas = np.full(length, UNKNOWN), np.zeros(length, np.float32)
    if not residues:
        return "".join(states), areas
    bonded_to_next = np.append(
        np.linalg.norm(backbone[:-1, 2] - backbone[1:, 0], axis=1) < _LONGEST_PEPTIDE_BOND, False
    )
    topology = mdtraj.Topology()
    points: list[Floats] = []
    for residue in residues:
        if not bonded_to_next[residue - 1]:
            chain = topology.add_chain()  # so that DSSP sees the break
        atoms = {
            _OXYGEN_NAMES.get(name, name): structure.coordinates[atom]
            for name, atom in sites[residue].atoms.items()
            if name[:1] and name[0] in "CNOSP"
        }
        if "O" not in atoms and bonded_to_next[residue]:
            atoms["O"] = _carbonyl_oxygen(backbone[residue, 1], backbone[residue, 2], backbone[residue + 1, 0])
        added = topology.add_residue(NAME_OF.get(sites[residue].letter, "UNK"), chain)
        for name in atoms:
            topology.add_atom(name, mdtraj.element.get_by_symbol(name[0]), added)
        points += atoms.values()
    frame = mdtraj.Trajectory(np.array(points) / ANGSTROMS_PER_NM, topology)
    if len(np.unique(frame.xyz[0].round(3), axis=0)) < len(points):  # mdtraj would abort
        raise InputError("two atoms lie at the same place")
    found = mdtraj.compute_dssp(frame, simplified=False)[0]
    states[residues] = np.where(np.isin(found, (" ", "NA")), "C", found)
    areas[residues] = (
        ANGSTROMS_PER_NM**2 * mdtraj.shrake_rupley(frame, n_sphere_points=_SPHERE_POINTS, mode="residue")[0]
    )
    return "".join(states), areas


def _carbonyl_oxygen(ca: Floats, c: Floats, next_n: Floats) -> Floats:
    outward = sum((c - neighbour) / np.linalg.norm(c - neighbour) for neighbour in (ca, next_n))
    return c + _CARBONYL_BOND * outward / np.linalg.norm(outward)
