"""The NMR Exchange Format (Gutmanas et al., 2015), read with pynmrstar."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rawmsa_hooks import Atom, DistanceRestraint, InputError, TorsionRestraint
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.measurements.residues import Numbering, every_pair, number
from rawmsa_plugin.structures.sites import letter_of

_ABSENT = (".", "?", "", None)
Row = dict[str, str]


def read_nef(text: str, numbering: Numbering) -> Iterator[DistanceRestraint | TorsionRestraint]:
    """Read every list of distances and dihedrals. Rows with one restraint_id are the alternatives of one restraint."""
    import pynmrstar

    try:
        entry = pynmrstar.Entry.from_string(text)
    except ValueError as error:
        raise InputError(f"not a readable NEF file: {' '.join(str(error).split())}") from None
    places = _places([row for loop in entry.get_loops_by_category("nef_sequence") for row in _rows(loop)], numbering)
    line_of = {
        tuple(line.replace("'", "").replace('"', "").split()): place for place, line in enumerate(text.splitlines(), 1)
    }

    def atoms(row: Row, side: int) -> list[Atom]:
        chain, code = row[f"chain_code_{side}"], row[f"sequence_code_{side}"]
        chain, code = places.get((chain, code), (chain if len(numbering.chain_lengths) > 1 else "", code))
        return numbering.atoms(
            numbering.residue(code, chain, row.get(f"residue_name_{side}")), row[f"atom_name_{side}"]
        )

    for category in ("nef_distance_restraint", "nef_dihedral_restraint"):
        for loop in entry.get_loops_by_category(category):
            by_restraint: defaultdict[str, list[Row]] = defaultdict(list)
            for row in _rows(loop):
                by_restraint[row.get("restraint_id", str(len(by_restraint)))].append(row)
            for name, rows in by_restraint.items():
                line = line_of.get(tuple(rows[0].values()))
                with naming(f"line {line}" if line else f"restraint {name}"):
                    try:
                        if category == "nef_distance_restraint":
                            pairs = [pair for row in rows for pair in every_pair(atoms(row, 1), atoms(row, 2))]
                            yield from _distance(pairs, rows[0], numbering)
                        elif len(rows) == 1:  # a choice among dihedrals cannot be used
                            yield from _dihedral([atoms(rows[0], side)[0] for side in range(1, 5)], rows[0], numbering)
                    except KeyError as error:
                        raise InputError(f"the column {error} is missing") from None


def _rows(loop: Any) -> list[Row]:
    return [dict(zip(loop.tags, values, strict=True)) for values in loop.data]


def _places(sequence_rows: list[Row], numbering: Numbering) -> dict[tuple[str, str], tuple[str, str]]:
    """Our chain and number for each residue of a chain of the file that holds one of the target's, or lies in one."""
    by_chain: defaultdict[str, list[Row]] = defaultdict(list)
    for row in sequence_rows:
        by_chain[row["chain_code"]].append(row)
    places: dict[tuple[str, str], tuple[str, str]] = {}
    for code, rows in by_chain.items():
        theirs = "".join(letter_of(row["residue_name"]) or "X" for row in rows)
        for chain, span in enumerate(chain_spans(numbering.chain_lengths)):
            ours = numbering.sequence[span]
            if theirs in ours or ours in theirs:
                first = 1 + (ours.find(theirs) if theirs in ours else -theirs.find(ours))
                places |= {
                    (code, row["sequence_code"]): (chain_letter(chain), str(own)) for own, row in enumerate(rows, first)
                }
                break
    return places


def _value(row: Row, name: str) -> float | None:
    return None if row.get(name) in _ABSENT else number(row[name])


def _distance(pairs: list[tuple[Atom, Atom]], row: Row, numbering: Numbering) -> Iterator[DistanceRestraint]:
    upper, target, weight = (_value(row, name) for name in ("upper_limit", "target_value", "weight"))
    if upper is None and target is not None:
        upper = target + (_value(row, "target_value_uncertainty") or 0)
    if upper is not None:  # a lower limit alone says too little
        yield numbering.restraint(
            pairs, _value(row, "lower_limit") or 0, upper, 1 if weight is None else min(weight, 1)
        )


def _dihedral(atoms: list[Atom], row: Row, numbering: Numbering) -> Iterator[TorsionRestraint]:
    lower, upper = _value(row, "lower_limit"), _value(row, "upper_limit")
    if lower is not None and upper is not None:
        a, b, c, d = atoms
        half_width = (upper - lower) % 360 / 2
        angle = (lower + half_width + 180) % 360 - 180
        yield TorsionRestraint(atoms=(a, b, c, d), angle=angle, tolerance=half_width, weight=1, source=numbering.source)
