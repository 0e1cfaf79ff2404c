"""Fit restraints to a structure that may lack residues or atoms."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rawmsa_hooks import Atom, Restraints, Site
from rawmsa_plugin.restraints.selection import contact_atom


def restrict(restraints: Restraints, sites: Mapping[int, Site]) -> Restraints:
    """Drop every restraint that names an atom, or spans a peptide bond, which the structure lacks."""

    def has(*atoms: Atom) -> bool:
        return all(atom.residue in sites and atom.name in sites[atom.residue].atoms for atom in atoms)

    def bonded(first: Atom, last: Atom) -> bool:
        return sites[last.residue].position - sites[first.residue].position == last.residue - first.residue

    sequence = restraints.sequence
    present = np.array([has(contact_atom(sequence, residue)) for residue in range(len(sequence))])
    potentials = {}
    for name, each in restraints.potentials.items():
        kept = present[each.residues].all(1)
        potentials[name] = replace(each, residues=each.residues[kept], energy=each.energy[kept])
    return Restraints(
        sequence=sequence,
        distances=tuple(each for each in restraints.distances if has(each.first, each.second)),
        torsions=tuple(
            each for each in restraints.torsions if has(*each.atoms) and bonded(each.atoms[0], each.atoms[-1])
        ),
        potentials=potentials,
    )
