"""A known structure of part of the target, or of a homologue, as restraints."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from biotite.sequence import ProteinSequence
from biotite.sequence.align import SubstitutionMatrix, align_optimal
from biotite.structure import dihedral
from scipy.spatial.distance import cdist

from rawmsa_hooks import Atom, DistanceRestraint, InputError, Restraints, Site, TorsionRestraint
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS
from rawmsa_plugin.structures.files import read_models
from rawmsa_plugin.structures.mapping import LEAST_IDENTITY, map_query
from rawmsa_plugin.structures.periodic import make_whole
from rawmsa_plugin.structures.sites import protein_chains

_GAP_PENALTIES, _LEAST_SCORE = (-12, -1), 70  # under BLOSUM62; unrelated chains seldom reach that score
_REACH = 20.0  # A; the network tells no longer distances apart
# At a sequence identity of 25% and of 90%: the confidence, the tolerance of a distance in A, and that of a torsion.
_IDENTITIES, _CONFIDENCES, _TOLERANCES, _TORSION_TOLERANCES = (0.25, LEAST_IDENTITY), (0.6, 1.0), (1.7, 0.2), (40, 5)
_STIFFNESSES = (0.02, 0.2)  # a template's restraints are many, and far from independent


def read_template(path: PathLike, sequence: str, chain_lengths: Sequence[int] = ()) -> Restraints:
    """Restrain each chain of the target that the structure's first model covers, as firmly as their identity allows.

    Where the chains lie towards each other in the file is not used.
    """
    known = Restraints(sequence=sequence, chain_lengths=tuple(chain_lengths))
    with naming(path):
        model = next(read_models(path))
        chains = protein_chains(model)
        for span in chain_spans(chain_lengths or [len(sequence)]):
            own = _map(sequence[span], chains)
            if own:
                coordinates = make_whole(model.coordinates, model.box, [list(own.values())])
                sites = {span.start + residue: site for residue, site in own.items()}
                known = known.merged(_restraints(sequence, sites, coordinates, Path(path).name))
        if not known.distances:
            raise InputError("no chain of this structure is recognisably like the target")
    return known


def _map(sequence: str, chains: Sequence[Sequence[Site]]) -> dict[int, Site]:
    """By the strict mapping if this is the same protein, and else by the best local alignment."""
    try:
        return map_query(sequence, chains)
    except InputError:
        matrix, best, best_score = SubstitutionMatrix.std_protein_matrix(), {}, _LEAST_SCORE
    query = ProteinSequence([letter if letter in LETTERS else "X" for letter in sequence])
    for sites in chains:
        other = ProteinSequence([site.letter for site in sites])
        (found,) = align_optimal(query, other, matrix, _GAP_PENALTIES, local=True, max_number=1)
        if found.score is not None and found.score >= best_score:
            best, best_score = {i: sites[j] for i, j in found.trace.tolist() if i >= 0 and j >= 0}, found.score
    return best


def _restraints(sequence: str, sites: dict[int, Site], coordinates: Floats, source: str) -> Restraints:
    identity = np.mean([site.letter == sequence[residue] for residue, site in sites.items()])
    confidence, tolerance, torsion_tolerance, stiffness = (
        round(float(np.interp(identity, _IDENTITIES, ends)), 2)
        for ends in (_CONFIDENCES, _TOLERANCES, _TORSION_TOLERANCES, _STIFFNESSES)
    )

    def point(atom: Atom) -> Floats | None:
        place = sites[atom.residue].atoms.get(atom.name) if atom.residue in sites else None
        return None if place is None or np.isnan(coordinates[place, 0]) else coordinates[place]

    atoms = [contact_atom(sequence, residue) for residue in sites]
    atoms = [atom if point(atom) is not None else Atom(atom.residue, "CA") for atom in atoms]
    atoms = [atom for atom in atoms if point(atom) is not None]
    points = np.array([point(atom) for atom in atoms]).reshape(-1, 3)
    lengths = cdist(points, points)
    distances = tuple(
        DistanceRestraint(
            first=atoms[i],
            second=atoms[j],
            lower=max(round(float(lengths[i, j]) - tolerance, 2), 0),
            upper=round(float(lengths[i, j]) + tolerance, 2),
            weight=confidence,
            stiffness=stiffness,
            source=source,
        )
        for i, j in np.argwhere(np.triu(lengths < _REACH, 2)).tolist()
    )
    torsions = []
    for residue in sites:
        for shifts in TORSION_ATOMS.values():
            a, b, c, d = (Atom(residue + shift, name) for shift, name in shifts)
            corners = [place for place in map(point, (a, b, c, d)) if place is not None]
            if len(corners) == 4 and _follows(sites[a.residue], sites[d.residue]):
                angle = round(float(np.degrees(dihedral(*corners))), 1)
                torsions.append(
                    TorsionRestraint(
                        atoms=(a, b, c, d), angle=angle, tolerance=torsion_tolerance, weight=confidence, source=source
                    )
                )
    return Restraints(sequence=sequence, distances=distances, torsions=tuple(torsions))


def _follows(first: Site, second: Site) -> bool:
    return second.bonded and second.position == first.position + 1
