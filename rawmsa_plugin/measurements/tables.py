"""Tables of known distances: our own, and xiFDR's links."""

import re
from collections.abc import Iterator, Sequence

from rawmsa_hooks import Atom, DistanceRestraint, InputError
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin._util.tables import Row, read_rows
from rawmsa_plugin.measurements.residues import Numbering, every_pair, number

OWN_HEADER, XIFDR_HEADER = re.compile(r"(?i)residue[ _]?[12]"), re.compile(r"(?i)fromSite")
_REQUIRED = ("residue1", "residue2", "upper")
_OPTIONAL = ("chain1", "chain2", "atom1", "atom2", "lower", "confidence")
# The longest distance between the CAs of two linked residues that is usually allowed, in A.
_REACH = {
    "DSS": 30,
    "BS3": 30,
    "DSSO": 30,
    "DSBU": 30,
    "DSG": 26,
    "BS2G": 26,
    "PHOX": 25,
    "SDA": 25,
    "EDC": 21,
    "DMTMM": 21,
}
_MOST_SURE_LINK = 0.99


def read_own_table(lines: Sequence[str], numbering: Numbering) -> Iterator[DistanceRestraint]:
    """Read the columns of `_REQUIRED`, and any of `_OPTIONAL`."""
    rows = read_rows(lines, OWN_HEADER)
    line, header = next(rows)
    for name in header.keys() - {*_REQUIRED, *_OPTIONAL, ""}:
        raise InputError(f"line {line}: {name!r} is no column; choose from {', '.join(_REQUIRED + _OPTIONAL)}")
    for name in (name for name in _REQUIRED if name not in header):
        raise InputError(f"line {line}: the column {name!r} is missing")
    for line, row in rows:
        with naming(f"line {line}"):
            residues = [numbering.residue(row[f"residue{side}"], row.get(f"chain{side}")) for side in "12"]
            atoms = [
                numbering.atoms(residue, row.get(f"atom{side}")) for residue, side in zip(residues, "12", strict=True)
            ]
            confidence = row.get("confidence") or "1"
            share = number(confidence.rstrip("% ")) / (100 if confidence.endswith("%") else 1)
            restraint = numbering.restraint(
                every_pair(*atoms), number(row.get("lower") or "0"), number(row["upper"]), share
            )
        yield restraint


def read_xifdr(lines: Sequence[str], numbering: Numbering) -> Iterator[DistanceRestraint]:
    """Read the links within the target, without decoys. Each reaches as far as its crosslinker."""
    (line, header), *rows = read_rows(lines, XIFDR_HEADER)
    for name in (name for name in ("protein1", "protein2", "tosite") if name not in header):
        raise InputError(f"line {line}: the column {name!r} of xiFDR's table of links is missing")
    rows = [
        (line, row)
        for line, row in rows
        if "true" not in (row.get(name, "").lower() for name in ("isdecoy", "decoy1", "decoy2"))
    ]
    chain_of = _chains_of_proteins([row for _, row in rows], numbering)
    for line, row in rows:
        if row["protein1"] in chain_of and row["protein2"] in chain_of:
            with naming(f"line {line}"):
                first, second = (
                    numbering.residue(
                        row[site], chain_of[row[f"protein{side}"]], _centre(row.get(f"linkwindow{side}", ""))
                    )
                    for side, site in (("1", "fromsite"), ("2", "tosite"))
                )
                if first != second:  # a residue linked to itself is in two copies of the chain
                    confidence = min(1 - number(row.get("fdr") or "0"), _MOST_SURE_LINK)
                    yield numbering.restraint([(Atom(first, "CA"), Atom(second, "CA"))], 0, _reach(row), confidence)


def _centre(window: str) -> str | None:
    return window[len(window) // 2] if window else None


def _reach(row: Row) -> float:
    names = (row.get("croslinkers") or row.get("crosslinkers") or "").upper().split(";")  # xiFDR's own spelling
    reaches = [_REACH.get(re.sub(r"^SULFO-?|[-_ ].*", "", name.strip())) for name in names]
    if None in reaches:
        raise InputError(
            f"the reach of the crosslinker {';'.join(names)!r} is not known, as those of {', '.join(_REACH)} are; "
            "give these links as a table of residue1, residue2 and upper"
        )
    return max(filter(None, reaches))


def _chains_of_proteins(rows: Sequence[Row], numbering: Numbering) -> dict[str, str]:
    """The chain of each protein whose sequence windows lie in the target. One protein without windows is the query."""
    spans = chain_spans(numbering.chain_lengths)
    chain_of: dict[str, str] = {}
    ends = [(row[f"protein{side}"], row.get(f"linkwindow{side}", "").strip(".")) for row in rows for side in "12"]
    for protein, window in ends:
        for chain, span in enumerate(spans):
            if window and window in numbering.sequence[span]:
                chain_of.setdefault(protein, chain_letter(chain))
    proteins = {protein for protein, _ in ends}
    if len(proteins) == len(spans) == 1 and not any(window for _, window in ends):
        return dict.fromkeys(proteins, "A")
    if proteins and not chain_of:
        raise InputError("none of its proteins can be matched to the target by the columns LinkWindow1 and LinkWindow2")
    return chain_of
