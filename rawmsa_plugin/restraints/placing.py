"""Fit restraints to a structure that may lack residues or atoms, and measure them in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rawmsa_hooks import Atom, DistanceRestraint, Restraints, Site
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.restraints.coarsening import coarsened
from rawmsa_plugin.restraints.selection import contact_atom


def restrict(restraints: Restraints, sites: Mapping[int, Site]) -> Restraints:
    """Drop every restraint that names an atom, or spans a peptide bond, which the structure lacks.

    An ambiguous restraint keeps the pairs that are there.
    """

    def has(*atoms: Atom) -> bool:
        return all(atom.residue in sites and atom.name in sites[atom.residue].atoms for atom in atoms)

    def bonded(first: Atom, last: Atom) -> bool:
        follows = sites[last.residue].position - sites[first.residue].position == last.residue - first.residue
        return follows and (first.residue == last.residue or sites[last.residue].bonded)

    distances = fitted_distances(restraints, sites).values()
    torsions = [each for each in restraints.torsions if has(*each.atoms) and bonded(each.atoms[0], each.atoms[-1])]
    sequence = restraints.sequence
    present = np.array([has(contact_atom(sequence, residue)) for residue in range(len(sequence))])
    potentials = {}
    for name, table in restraints.potentials.items():
        kept = present[table.residues].all(1)
        potentials[name] = replace(table, residues=table.residues[kept], energy=table.energy[kept])
    return replace(restraints, distances=tuple(distances), torsions=tuple(torsions), potentials=potentials)


def fitted_distances(restraints: Restraints, sites: Mapping[int, Site]) -> dict[DistanceRestraint, DistanceRestraint]:
    """Each distance restraint that the structure can test, and its form there.

    A measurement on hydrogens or side chains still says something of a structure that lacks those.
    """
    names = defaultdict(frozenset, {residue: frozenset(site.atoms) for residue, site in sites.items()})
    fitted = {}
    for each in restraints.distances:
        pairs = [(a, b) for a, b in each.pairs if a.name in names[a.residue] and b.name in names[b.residue]]
        if len(pairs) == len(each.pairs):
            fitted[each] = each
        elif any(atom.name not in ("CA", "CB") for pair in each.pairs for atom in pair):
            coarse = coarsened(each, restraints.sequence, names.__getitem__)
            if coarse:
                fitted[each] = coarse
        elif pairs:
            fitted[each] = each.with_pairs(pairs)
    return fitted


def distances_in(restraints: Sequence[DistanceRestraint], sites: Mapping[int, Site], coordinates: Floats) -> Floats:
    """Each restraint's distance; for an ambiguous one, that of its closest pair. The structure must have the atoms."""
    if not restraints:
        return np.zeros(0)
    atoms = np.array(
        [[sites[atom.residue].atoms[atom.name] for atom in pair] for each in restraints for pair in each.pairs]
    )
    lengths = np.linalg.norm(coordinates[atoms[:, 0]] - coordinates[atoms[:, 1]], axis=1)
    starts = np.cumsum([0, *(len(each.pairs) for each in restraints[:-1])])
    return np.minimum.reduceat(lengths, starts)
