"""Energies from whole distributions, after trRosetta (Yang et al., 2020)."""

import numpy as np

from rawmsa_hooks import Contacts, Potentials, Prediction, Selection
from rawmsa_hooks.scales import DISTANCE_EDGES, TORSION_CENTRES, Floats
from rawmsa_plugin.restraints.selection import select
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS, residues_with, torsion_bins

DISTANCE_CENTRES = (DISTANCE_EDGES[1:] + DISTANCE_EDGES[:-1]) / 2
_FLOOR = 1e-3  # added to each probability, so that no energy is infinite
_NEAR, _ORIENTED = 0.3, 0.8  # the least chance of lying within 20 A, for a distance and for an orientation
_DENSITY_POWER = 1.57  # how the number of pairs grows with distance in a protein of finite size


def potentials(prediction: Prediction, selection: Selection) -> dict[str, Potentials]:
    """Potentials for each torsion, and for each pair that may lie within 20 A (under a limit, each chosen pair)."""
    found = {} if prediction.contacts is None else _pair_potentials(prediction.contacts, selection)
    if prediction.ss is not None:
        for name in TORSION_ATOMS:
            residues = residues_with(name, prediction.chain_lengths)
            energy = _energy(torsion_bins(prediction.ss, name)[residues])
            found[name] = Potentials(residues=residues[:, None], grid=TORSION_CENTRES, energy=energy)
    return found


def _energy(probability: Floats) -> Floats:
    return -np.log(probability + _FLOOR).astype(np.float32)


def _pair_potentials(contacts: Contacts, selection: Selection) -> dict[str, Potentials]:
    if contacts.dist is None:
        return {}
    near = 1 - contacts.dist[..., 0]
    if selection.is_limited:
        chosen = select(contacts, selection)
    else:
        chosen = contacts.pairs_where(near >= _NEAR, selection.min_separation)
    pairs = np.stack([chosen.i, chosen.j], 1)
    bins = contacts.dist[*pairs.T]
    density = (DISTANCE_CENTRES / DISTANCE_CENTRES[-1]) ** _DENSITY_POWER
    energy = _energy(bins[:, 1:]) + np.log(density, dtype=np.float32)
    found = {"dist": Potentials(residues=pairs, grid=DISTANCE_CENTRES, energy=energy - energy[:, -1:])}
    pairs = pairs[near[*pairs.T] >= _ORIENTED]
    for name, low in (("omega", -180), ("theta", -180), ("phi", 0)):
        distribution = getattr(contacts, name)
        if distribution is not None:
            sites = pairs if name == "omega" else np.concatenate([pairs, pairs[:, ::-1]])
            energy = _energy(distribution[*sites.T, 1:])
            found[name] = Potentials(residues=sites, grid=np.arange(low + 7.5, 180, 15), energy=energy)
    return found
