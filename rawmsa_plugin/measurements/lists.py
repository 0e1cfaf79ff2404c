"""Lists without a header: CASP RR with any bounds, and AlphaLink's crosslinks."""

import re
from collections.abc import Iterator, Sequence

from rawmsa_hooks import Atom, DistanceRestraint, InputError
from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.measurements.residues import Numbering, every_pair, number
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.storage.contacts import split_contact_file

_ALPHALINK_REACH, _ALPHALINK_ERROR_RATE = 10.0, 0.05  # between CAs, in A; and where the file gives none
_CHAIN_AND_NUMBER = re.compile(r"([A-Za-z]?)(.*)")


def read_rr(lines: Sequence[str], numbering: Numbering) -> Iterator[DistanceRestraint]:
    """Rows are ``i j lower upper p`` or ``i j p``, on CB. In a complex, a residue is written as A12."""
    sequence, rows = split_contact_file(enumerate(lines, 1))
    if sequence and sequence != numbering.sequence and "X" not in numbering.sequence:
        raise InputError(f"the query and the file's sequence differ {first_difference(numbering.sequence, sequence)}")
    for line, text in rows:
        with naming(f"line {line}"):
            fields = text.split()
            if len(fields) not in (3, 5, 13):
                raise InputError(f"{text[:40]!r} is no row of a file of restraints that we read")
            chained = (_CHAIN_AND_NUMBER.findall(field)[0] for field in fields[:2])
            atoms = [numbering.atoms(numbering.residue(residue, chain), None) for chain, residue in chained]
            lower, upper, confidence = (
                map(number, fields[2:]) if len(fields) == 5 else (0, CONTACT_DISTANCE, number(fields[2]))
            )
            restraint = numbering.restraint(every_pair(*atoms), lower, upper, confidence)
        yield restraint


def read_alphalink(lines: Sequence[str], numbering: Numbering) -> Iterator[DistanceRestraint]:
    """Rows are ``i j rate``, or ``i chain j chain rate``. The rate is that of false discoveries, and may be absent."""
    for line, text in enumerate(lines, 1):
        fields = re.split(r"[\s;]+" if re.search(r"\d[\s;]+\w", text) else r"\s*,\s*", text.strip())
        if fields == [""] or text.startswith("#"):
            continue
        with naming(f"line {line}"):
            has_chains = len(fields) > 3 and fields[1].isalpha()
            ends, rest = (
                ([fields[:2], fields[2:4]], fields[4:]) if has_chains else ([fields[:1], fields[1:2]], fields[2:])
            )
            if len(fields) < 2 or len(rest) > 1:
                raise InputError(f"{text[:40]!r} is no link of AlphaLink's; a table of your own needs a header")
            first, second = (Atom(numbering.residue(*end), "CA") for end in ends)
            rate = number(rest[0]) if rest else _ALPHALINK_ERROR_RATE
            if not 0 <= rate <= 1:
                raise InputError(
                    f"{rate:g} is no error rate; a table of distances needs the header residue1,residue2,upper"
                )
            restraint = numbering.restraint([(first, second)], 0, _ALPHALINK_REACH, 1 - rate)
        yield restraint
