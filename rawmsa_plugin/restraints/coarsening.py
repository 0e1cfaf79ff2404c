"""Restate a restraint on the atoms that a model or a network has."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rawmsa_hooks import Atom, DistanceRestraint, Restraints
from rawmsa_hooks.scales import WHOLE_WIDTH
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.structures.residues import nearest_among

_CA_TO_CB = 1.53  # A
_TYPICAL_SHARE = 0.6  # of an atom's longest reach from CB, how much a real distance seldom exceeds
MOST_SURE_BOUND = 0.9
"""No measured bound is trusted further, so that one which fits nothing else can be overruled."""


def coarsened(
    restraint: DistanceRestraint, sequence: str, available: Callable[[int], frozenset[str]]
) -> DistanceRestraint | None:
    """Move each missing hydrogen or side-chain atom to the nearest available one, and widen the bounds to match.

    `available` gives the names of a residue's atoms. None means that no pair is left.
    """
    if all(atom.name in available(atom.residue) for pair in restraint.pairs for atom in pair):
        return restraint
    pairs, widening = [], 0.0
    for first, second in restraint.pairs:
        one, other = (
            nearest_among(sequence[atom.residue], atom.name, available(atom.residue)) for atom in (first, second)
        )
        if one and other:
            pairs.append((Atom(first.residue, one[0]), Atom(second.residue, other[0])))
            widening = max(widening, one[1] + other[1])
    if not pairs or any(first == second for first, second in pairs):
        return None
    return replace(
        restraint.with_pairs(pairs), lower=max(restraint.lower - widening, 0), upper=restraint.upper + widening
    )


def on_atoms(restraints: Restraints, available: Sequence[frozenset[str]]) -> Restraints:
    """Restate the distances on the atoms that each residue has. Torsions on other atoms are left out."""
    sequence = restraints.sequence
    distances = filter(None, (coarsened(each, sequence, available.__getitem__) for each in restraints.distances))
    torsions = (each for each in restraints.torsions if all(name in available[i] for i, name in each.atoms))
    return replace(restraints, distances=tuple(distances), torsions=tuple(torsions))


def cb_bounds(restraint: DistanceRestraint, sequence: str) -> dict[tuple[int, int], tuple[float, float]]:
    """For each pair of residues i < j that may meet it, the likely bounds on the distance of their CBs."""

    def reach(atom: Atom) -> float:
        own = contact_atom(sequence, atom.residue).name
        if atom.name == own:
            return 0.0
        name, distance = nearest_among(sequence[atom.residue], atom.name, frozenset({own, "CA"})) or ("CA", 0.0)
        return _TYPICAL_SHARE * (distance + (_CA_TO_CB if name != own else 0))

    bounds: dict[tuple[int, int], tuple[float, float]] = {}
    for first, second in restraint.pairs:
        key, widening = (
            (min(first.residue, second.residue), max(first.residue, second.residue)),
            reach(first) + reach(second),
        )
        if key not in bounds or restraint.upper + widening > bounds[key][1]:
            bounds[key] = max(restraint.lower - widening, 0), restraint.upper + widening
    return bounds


def is_from_a_structure(restraint: DistanceRestraint) -> bool:
    """Whether it gives a whole distance between CBs, as a template does, and not just a bound."""
    on_cbs = all(atom.name in ("CA", "CB") for pair in restraint.pairs for atom in pair)
    return on_cbs and restraint.lower > 0 and restraint.upper - restraint.lower <= WHOLE_WIDTH
