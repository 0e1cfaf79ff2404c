"""Find the protein chains among the residues of a structure or a topology."""

from collections.abc import Container

import numpy as np

from rawmsa_hooks import Site
from rawmsa_plugin.msa.tokens import LETTERS
from rawmsa_plugin.structures.atoms import Model, Residue
from rawmsa_plugin.structures.periodic import nearest_image

_NAMES = "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL"
NAME_OF = dict(zip(LETTERS, _NAMES.split(), strict=True))
_OTHER_NAMES = {  # force fields' protonation states, and common modified residues
    "C": "CYX CYM CYS2 CSO CSD CME SEC",
    "D": "ASH ASPH",
    "E": "GLH GLUH",
    "H": "HID HIE HIP HSD HSE HSP HISD HISE HISH HISA HISB",
    "K": "LYN LYSH LYSN MLY KCX",
    "M": "MSE",
    "P": "HYP",
    "S": "SEP",
    "T": "TPO",
    "Y": "PTR",
}
_LETTER_OF = {name: letter for letter, name in NAME_OF.items()}
_LETTER_OF |= {name: letter for letter, names in _OTHER_NAMES.items() for name in names.split()}
_N_CAPS, _C_CAPS = {"ACE", "FOR"}, {"NME", "NMA", "NAC", "NH2", "NHE", "CT3"}
_NOT_IN_A_POSE = {"HOH", "DOD", "WAT", "SOL", "H2O", "TIP", "TIP3", "TP3", "T3P", "SPC", "DUM"} | _N_CAPS | _C_CAPS
# Atoms that only a chain's last or first residue has, in the PDB's and the force fields' names.
_C_TERMINAL_ATOMS = {"OXT", "OC2", "OT2", "O2", "OT", "NT"}
_N_TERMINAL_ATOMS = {"H2", "H3", "HT2", "HN2", "2H", "CAY"}
_AMIDE_HYDROGENS = {"H", "HN"}
_LONGEST_PEPTIDE_BOND, _LONGEST_CA_STEP = 2.5, 4.3  # A


def protein_chains(model: Model, bonded_to_previous: Container[int] | None = None) -> list[list[Site]]:
    """Group the amino acids into chains. A chain may lack loops; `Site.bonded` shows where.

    Residues that a peptide bond joins are in one chain, whatever their labels. Without that bond, a chain ends at a cap
    or a terminal group, or where the label or the segment changes or the numbering starts again.
    For a topology without coordinates, `bonded_to_previous` holds the indices of the residues that have such a bond.
    """
    chains: list[list[Site]] = []
    pose_position, chain_start = 0, 0
    last: Residue | None = None  # the amino acid before this one, unless a cap lies between them
    for position, residue in enumerate(model.residues, 1):
        pose_position += residue.label.name not in _NOT_IN_A_POSE
        letter = _letter(residue)
        if letter is None:
            if residue.label.name in _N_CAPS | _C_CAPS:
                last = None
            continue
        if last is None:
            bonded = False
        elif bonded_to_previous is None:
            bonded = _are_bonded(last, residue, model)
        else:  # a topology may bridge a missing loop
            bonded = position - 1 in bonded_to_previous and residue.label.number - last.label.number <= 1
        if last is None or (not bonded and _ends_chain(last, residue)):
            chains.append([])
        if last is None or not chains[-1] or (not bonded and _ends_molecule(last, residue)):
            before = model.residues[max(position - 2, 0)]
            chain_start = min((before if before.label.name in _N_CAPS else residue).atoms.values())
        site = Site(
            letter=letter,
            chain=residue.label.chain,
            segment=residue.label.segment,
            number=residue.label.number,
            insertion=residue.label.insertion,
            position=position,
            pose_position=pose_position,
            atoms=residue.atoms,
            chain_start=chain_start,
            bonded=bonded,
        )
        chains[-1].append(site)
        last = residue
    return chains


def letter_of(name: str) -> str | None:
    """The letter of an amino acid's name, or None."""
    return _LETTER_OF.get(name) or (_LETTER_OF.get(name[1:]) if name[:1] in "NC" else None)  # as in AMBER's NALA


def _letter(residue: Residue) -> str | None:
    """An amino acid's letter, X for an unusual one, or None for any other residue."""
    known = letter_of(residue.label.name)
    needed = {"CA"} if known else {"N", "CA", "C"}
    return (known or "X") if needed <= residue.atoms.keys() else None


def _are_bonded(first: Residue, second: Residue, model: Model) -> bool:
    """By the distance from C to N, or else from CA to CA. Without coordinates, the labels decide."""
    for one, other, longest in (("C", "N", _LONGEST_PEPTIDE_BOND), ("CA", "CA", _LONGEST_CA_STEP)):
        if one in first.atoms and other in second.atoms:
            step = model.coordinates[second.atoms[other]] - model.coordinates[first.atoms[one]]
            distance = np.linalg.norm(nearest_image(step, model.box))
            if np.isfinite(distance):
                return bool(distance < longest)
    return not _ends_chain(first, second) and second.label.number - first.label.number in (0, 1)


def _ends_chain(first: Residue, second: Residue) -> bool:
    """Whether a break between two residues is more than a missing loop."""
    return (
        (first.label.chain, first.label.segment) != (second.label.chain, second.label.segment)
        or second.label.number < first.label.number
        or (bool(_C_TERMINAL_ATOMS & first.atoms.keys()) and _letter(first) != "X")
    )


def _ends_molecule(first: Residue, second: Residue) -> bool:
    """At a break within a chain, a force field has a new molecule unless the hydrogens show that it bridged the gap."""
    is_bridged = bool(_AMIDE_HYDROGENS & second.atoms.keys()) or _letter(second) == "P"
    return first.label.part != second.label.part or not is_bridged or bool(_N_TERMINAL_ATOMS & second.atoms.keys())
