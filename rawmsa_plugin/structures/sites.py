"""Find the protein chains among the residues of a structure or a topology."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from rawmsa_hooks import Site
from rawmsa_plugin.msa.tokens import LETTERS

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
_TERMINAL_OXYGENS = {"OXT", "OC2", "OT2", "O2"}


class Residue(NamedTuple):
    """Any residue, as a file has it. `atoms` maps names to places in the file."""

    chain: str
    number: int
    insertion: str
    name: str
    atoms: Mapping[str, int]


def protein_chains(residues: Iterable[Residue]) -> list[list[Site]]:
    """Group the amino acids into chains. A chain ends where its label changes, or after a terminal oxygen."""
    chains: list[list[Site]] = []
    count, cap_start = 0, None
    for position, residue in enumerate(residues, 1):
        known = _LETTER_OF.get(residue.name) or (_LETTER_OF.get(residue.name[1:]) if residue.name[:1] in "NC" else None)
        first_atom = min(residue.atoms.values())
        if not ({"CA"} if known else {"N", "CA", "C"}) <= residue.atoms.keys():
            cap_start = first_atom if residue.name == "ACE" else None
            continue
        last = chains[-1][-1] if chains else None
        if (
            last is None
            or last.chain != residue.chain
            or (_TERMINAL_OXYGENS & last.atoms.keys() and last.letter != "X")
        ):
            chains.append([])
            chain_start = first_atom if cap_start is None else cap_start
        count += 1
        chains[-1].append(
            Site(
                letter=known or "X",
                chain=residue.chain,
                number=residue.number,
                insertion=residue.insertion,
                position=position,
                pose_position=count,
                atoms=residue.atoms,
                chain_start=chain_start,
            )
        )
    return chains
