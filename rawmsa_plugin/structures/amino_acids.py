"""The heavy atoms of each amino acid, with ideal lengths and angles after Engh and Huber (1991).

A residue's atoms are numbered by slot: those of `BACKBONE` first, and then its side chain's, outwards.
"""

from typing import NamedTuple

BACKBONE = ("N", "CA", "C", "CB", "O")
SLOTS, MOST_CHIS = 14, 4


class SideChainAtom(NamedTuple):
    """An atom by its bond in A to `path[0]`, and its angle and dihedral in degrees along `path`.

    If `chi` is 1 to 4, the dihedral is that chi angle plus `dihedral`.
    """

    name: str
    path: tuple[str, ...]
    bond: float
    angle: float
    dihedral: float
    chi: int


_TABLE = """
R CG  CB-CA-N     1.521 114.1    0 1
R CD  CG-CB-CA    1.521 111.6    0 2
R NE  CD-CG-CB    1.461 111.7    0 3
R CZ  NE-CD-CG    1.331 124.5    0 4
R NH1 CZ-NE-CD    1.327 120.4    0 0
R NH2 CZ-NE-CD    1.327 119.9  180 0
N CG  CB-CA-N     1.516 112.7    0 1
N OD1 CG-CB-CA    1.231 121.0    0 2
N ND2 CG-CB-CA    1.328 116.4  180 2
D CG  CB-CA-N     1.518 112.9    0 1
D OD1 CG-CB-CA    1.250 118.7    0 2
D OD2 CG-CB-CA    1.250 118.2  180 2
C SG  CB-CA-N     1.809 114.1    0 1
Q CG  CB-CA-N     1.521 113.9    0 1
Q CD  CG-CB-CA    1.515 112.6    0 2
Q OE1 CD-CG-CB    1.232 120.9    0 3
Q NE2 CD-CG-CB    1.328 116.4  180 3
E CG  CB-CA-N     1.521 114.0    0 1
E CD  CG-CB-CA    1.518 113.0    0 2
E OE1 CD-CG-CB    1.250 118.8    0 3
E OE2 CD-CG-CB    1.250 118.2  180 3
H CG  CB-CA-N     1.496 113.8    0 1
H ND1 CG-CB-CA    1.379 122.7    0 2
H CD2 CG-CB-CA    1.354 131.2  180 2
H CE1 ND1-CG-CB   1.322 109.3  180 0
H NE2 CD2-CG-CB   1.374 107.2  180 0
I CG1 CB-CA-N     1.531 110.3    0 1
I CG2 CB-CA-N     1.527 110.5 -123 1
I CD1 CG1-CB-CA   1.517 114.1    0 2
L CG  CB-CA-N     1.531 116.0    0 1
L CD1 CG-CB-CA    1.521 110.5    0 2
L CD2 CG-CB-CA    1.521 110.5  123 2
K CG  CB-CA-N     1.522 114.2    0 1
K CD  CG-CB-CA    1.521 111.6    0 2
K CE  CD-CG-CB    1.520 111.7    0 3
K NZ  CE-CD-CG    1.490 112.0    0 4
M CG  CB-CA-N     1.521 114.0    0 1
M SD  CG-CB-CA    1.803 112.8    0 2
M CE  SD-CG-CB    1.791 100.6    0 3
F CG  CB-CA-N     1.504 113.9    0 1
F CD1 CG-CB-CA    1.389 120.7    0 2
F CD2 CG-CB-CA    1.389 120.7  180 2
F CE1 CD1-CG-CB   1.389 120.8  180 0
F CE2 CD2-CG-CB   1.389 120.8  180 0
F CZ  CE1-CD1-CG  1.385 119.9    0 0
P CG  CB-CA-N     1.496 104.3    0 1
P CD  CG-CB-CA    1.505 104.6    0 2
S OG  CB-CA-N     1.417 110.9    0 1
T OG1 CB-CA-N     1.433 109.4    0 1
T CG2 CB-CA-N     1.522 110.9 -121 1
W CG  CB-CA-N     1.496 113.8    0 1
W CD1 CG-CB-CA    1.367 127.0    0 2
W CD2 CG-CB-CA    1.433 126.7  180 2
W NE1 CD1-CG-CB   1.374 110.2  180 0
W CE2 CD2-CG-CB   1.413 107.2  180 0
W CE3 CD2-CG-CB   1.400 133.9    0 0
W CZ2 CE2-CD2-CG  1.395 122.4  180 0
W CZ3 CE3-CD2-CG  1.389 118.7  180 0
W CH2 CZ2-CE2-CD2 1.372 117.5    0 0
Y CG  CB-CA-N     1.511 114.0    0 1
Y CD1 CG-CB-CA    1.392 120.9    0 2
Y CD2 CG-CB-CA    1.392 120.9  180 2
Y CE1 CD1-CG-CB   1.388 121.2  180 0
Y CE2 CD2-CG-CB   1.388 121.2  180 0
Y CZ  CE1-CD1-CG  1.384 119.6    0 0
Y OH  CZ-CE1-CD1  1.377 119.8  180 0
V CG1 CB-CA-N     1.523 110.5    0 1
V CG2 CB-CA-N     1.523 110.4  123 1
"""
_ROWS = [line.split() for line in _TABLE.strip().splitlines()]
SYMMETRIC_CHI = {"D": 2, "E": 3, "F": 2, "Y": 2}
"""The chi angle that a half turn leaves the same."""


def side_chain(letter: str) -> list[SideChainAtom]:
    """The atoms beyond CB. An unusual residue has none."""
    return [
        SideChainAtom(name, tuple(path.split("-")), float(bond), float(angle), float(dihedral), int(chi))
        for own, name, path, bond, angle, dihedral, chi in _ROWS
        if own == letter
    ]


def atom_names(letter: str, side_chains: bool = True) -> tuple[str, ...]:
    """The name in each slot, or "" where it is empty: `SLOTS` of them, or only those of `BACKBONE`."""
    names = ["" if name == "CB" and letter in "GX" else name for name in BACKBONE]
    if side_chains:
        names += [atom.name for atom in side_chain(letter)]
        names += [""] * (SLOTS - len(names))
    return tuple(names)


def chi_atoms(letter: str) -> list[tuple[str, ...]]:
    """The four atoms of each chi angle."""
    return [(*atom.path[::-1], atom.name) for atom in side_chain(letter) if atom.chi and not atom.dihedral]
