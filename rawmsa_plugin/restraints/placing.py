"""Fit restraints to a structure that may lack residues or atoms, and measure them in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rawmsa_hooks import Atom, DistanceRestraint, Restraints, Site
from rawmsa_hooks.scales import Floats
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

    distances = []
    for each in restraints.distances:
        pairs = [pair for pair in each.pairs if has(*pair)]
        if len(pairs) == len(each.pairs):
            distances.append(each)
        elif pairs:
            distances.append(replace(each, first=pairs[0][0], second=pairs[0][1], alternatives=tuple(pairs[1:])))
    torsions = [each for each in restraints.torsions if has(*each.atoms) and bonded(each.atoms[0], each.atoms[-1])]
    sequence = restraints.sequence
    present = np.array([has(contact_atom(sequence, residue)) for residue in range(len(sequence))])
    potentials = {}
    for name, table in restraints.potentials.items():
        kept = present[table.residues].all(1)
        potentials[name] = replace(table, residues=table.residues[kept], energy=table.energy[kept])
    return replace(restraints, distances=tuple(distances), torsions=tuple(torsions), potentials=potentials)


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


def within(restraints: Restraints, span: slice) -> Restraints:
    """The restraints inside one chain, with its residues counted from 0."""

    def inside(*atoms: Atom) -> bool:
        return all(span.start <= atom.residue < span.stop for atom in atoms)

    def moved(*atoms: Atom) -> Any:
        return tuple(Atom(atom.residue - span.start, atom.name) for atom in atoms)

    distances = []
    for each in restraints.distances:
        if all(inside(*pair) for pair in each.pairs):
            (first, second), *alternatives = (moved(*pair) for pair in each.pairs)
            distances.append(replace(each, first=first, second=second, alternatives=tuple(alternatives)))
    torsions = [replace(each, atoms=moved(*each.atoms)) for each in restraints.torsions if inside(*each.atoms)]
    potentials = {}
    for name, table in restraints.potentials.items():
        kept = ((table.residues >= span.start) & (table.residues < span.stop)).all(1)
        potentials[name] = replace(table, residues=table.residues[kept] - span.start, energy=table.energy[kept])
    return Restraints(
        sequence=restraints.sequence[span], distances=tuple(distances), torsions=tuple(torsions), potentials=potentials
    )
