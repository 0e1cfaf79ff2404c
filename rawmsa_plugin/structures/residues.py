"""The atoms of each amino acid and how they hang together, from the PDB's dictionary of components."""

import re
from functools import cache

from rawmsa_plugin.structures.sites import NAME_OF

_LEAVING = {"OXT", "HXT", "H2"}
_WILDCARDS = {"*": ".*", "#": "[0-9]*", "%": "[0-9]*", "+": "[0-9]"}
_OLD_NAMES = {"HN": "H", "HT1": "H", "H1": "H", "OT1": "O", "OC1": "O"}
# The longest distance that so many bonds span, in A.
_REACH_OF_BONDS = (0.0, 1.55, 2.55, 3.9, 5.05, 6.3, 7.5, 8.7)
_HYDROGEN_BOND_LENGTH = 1.1


@cache
def parents(letter: str) -> dict[str, str | None]:
    """For each atom, the one next to it on the way to CA. An unusual residue has only its backbone."""
    import biotite.structure.info as info

    residue = info.residue(NAME_OF.get(letter, "GLY"))
    assert residue.bonds is not None
    names = residue.atom_name.tolist()
    found: dict[str, str | None] = {"CA": None}
    waiting = ["CA"]
    for name in waiting:
        for neighbour in residue.bonds.get_bonds(names.index(name))[0].tolist():
            if names[neighbour] not in {*found, *_LEAVING}:
                found[names[neighbour]] = name
                waiting.append(names[neighbour])
    return found


def atoms_matching(letter: str, pattern: str) -> list[str]:
    """The atoms that a name stands for, in the PDB's, NEF's or XPLOR's notation, or as a pseudo-atom such as QB."""
    names = list(parents(letter))
    pattern = _OLD_NAMES.get(pattern.upper(), pattern)
    if pattern.upper() in names:
        return [pattern.upper()]
    pattern = re.sub("[xy]", "#", pattern).upper()  # either of two atoms, where the choice is unknown
    pattern = re.sub("^[QM]{1,2}([A-Z][0-9]?)$", r"H\1#", pattern)
    expression = "".join(_WILDCARDS.get(character, re.escape(character)) for character in pattern)
    found = [name for name in names if re.fullmatch(expression, name)]
    if not found and pattern.endswith("1"):  # XPLOR's first of two hydrogens is the PDB's third
        found = [name for name in names if name == pattern[:-1] + "3"]
    return found or (["CD1"] if (letter, pattern) == ("I", "CD") else [])


def nearest_among(letter: str, name: str, available: frozenset[str]) -> tuple[str, float] | None:
    """The first available atom on the way from this one to CA, and how far from it this one can be, in A."""
    tree, bonds, slack = parents(letter), 0, 0.0
    current: str | None = name
    while current is not None and current not in available:
        if current.startswith("H"):
            slack = _HYDROGEN_BOND_LENGTH
        else:
            bonds += 1
        current = tree.get(current)
    return None if current is None else (current, slack + _REACH_OF_BONDS[bonds])
