"""Tell a file of known distances by its content, and read it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rawmsa_hooks import DistanceRestraint, InputError, Restraints, TorsionRestraint
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import naming, open_text, uncompressed_name
from rawmsa_plugin.measurements.lists import read_alphalink, read_rr
from rawmsa_plugin.measurements.nef import read_nef
from rawmsa_plugin.measurements.residues import Numbering
from rawmsa_plugin.measurements.tables import OWN_HEADER, XIFDR_HEADER, read_own_table, read_xifdr
from rawmsa_plugin.measurements.xplor import ASSIGN, read_xplor

MOST_CHARACTERS = 100_000_000
_HEADER_CHARACTERS = 5000


def read_restraints(path: PathLike, sequence: str, chain_lengths: Sequence[int] = ()) -> Restraints:
    """Read what is known of a target, and check each residue against its sequence.

    Parameters
    ----------
    path
        A table with the columns ``residue1``, ``residue2`` and ``upper``; or CASP RR, AlphaLink's list, xiFDR's links,
        NEF, or an XPLOR table.
    sequence, chain_lengths
        The target's chains joined, and their lengths if there are several.

    Examples
    --------
    >>> _ = Path("links.csv").write_text("residue1,residue2,upper\\n2,K9,25\\n")
    >>> (link,) = read_restraints("links.csv", "MKVLHEWRKD").distances
    >>> link.second, link.upper, link.source
    (Atom(residue=8, name='CB'), 25.0, 'links.csv')
    """
    path = Path(path)
    numbering = Numbering(sequence, chain_lengths or [len(sequence)], path.name)
    with naming(path):
        with open_text(path) as file:
            text = file.read(MOST_CHARACTERS + 1)
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"the file has over {MOST_CHARACTERS:,} characters, which is the limit")
        found = [each for each in dict.fromkeys(_parse(text, path, numbering)) if each.weight > 0]
        if not found:
            raise InputError("it holds no restraint on this target")
    return Restraints(
        sequence=sequence,
        chain_lengths=tuple(chain_lengths),
        distances=tuple(each for each in found if isinstance(each, DistanceRestraint)),
        torsions=tuple(each for each in found if isinstance(each, TorsionRestraint)),
    )


def _parse(text: str, path: Path, numbering: Numbering) -> Iterable[DistanceRestraint | TorsionRestraint]:
    start, lines = text[:_HEADER_CHARACTERS], text.splitlines()
    if re.search(r"(?m)^\s*save_nef_", text):
        return read_nef(text, numbering)
    if ASSIGN.search(text):
        return read_xplor(text, numbering)
    if XIFDR_HEADER.search(start):
        return read_xifdr(lines, numbering)
    if OWN_HEADER.search(start):
        return read_own_table(lines, numbering)
    if re.search(r"(?m)^(PFRMAT|MODEL)", start):
        return read_rr(lines, numbering)
    name, first_row = uncompressed_name(path).lower(), next((line for line in lines if line.strip()[:1] not in "#"), "")
    if name.endswith(".csv") and first_row.strip()[:1].isdigit():
        return read_alphalink(lines, numbering)
    if (
        name.endswith(".rr")
        or re.fullmatch(r"(\s*[A-Z]?\d+){2}(\s+[\d.]+){3}\s*", first_row)
        or first_row.strip().isalpha()
    ):
        return read_rr(lines, numbering)
    raise InputError(
        "its form cannot be told; give a table the header residue1,residue2,upper, "
        "or name AlphaLink's list .csv and a CASP list .rr, since their third columns mean opposite things"
    )
