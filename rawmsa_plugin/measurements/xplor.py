"""XPLOR and CNS tables of distances and dihedrals."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from rawmsa_hooks import Atom, DistanceRestraint, InputError, TorsionRestraint
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.measurements.residues import Numbering, every_pair, number

ASSIGN = re.compile(r"(?im)^\s*assi[a-z]*(?=[\s({])")
_COMMENT = re.compile(r"![^\n]*|\{[^}]*\}")
_TOKEN = re.compile(r'[()]|"[^"]*"|[^\s()]+')
_KEYS = {"resi": "number", "name": "atom", "segi": "chain", "resn": "residue"}
Choice = dict[str, str]


def read_xplor(text: str, numbering: Numbering) -> Iterator[DistanceRestraint | TorsionRestraint]:
    """A distance has two selections and then a target, a minus and a plus; a dihedral has four selections."""
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n") + " ", text)
    starts = [match.end() for match in ASSIGN.finditer(text)]
    line, counted = 1, 0
    for start, statement in zip(starts, ASSIGN.split(text)[1:], strict=True):
        line, counted = line + text.count("\n", counted, start), start
        with naming(f"line {line}"):
            restraint = _assignment(_TOKEN.findall(statement)[::-1], numbering)
        yield restraint


def _assignment(tokens: list[str], numbering: Numbering) -> DistanceRestraint | TorsionRestraint:
    """`tokens` is a stack, with the first on top."""
    groups: list[list[Atom]] = []
    values: list[float] = []
    is_ambiguous = False
    while tokens:
        if tokens[-1] == "(":
            groups.append([atom for choice in _factor(tokens) for atom in _atoms(choice, numbering)])
        else:
            word = tokens.pop()
            if word.lower() == "or":
                is_ambiguous = True
            elif len(values) < 3:  # a peak's details and a dihedral's exponent follow those
                values.append(number(word))
    if len(groups) == 4 and len(values) == 3 and not is_ambiguous:
        (a,), (b,), (c,), (d,) = (group[:1] for group in groups)
        return TorsionRestraint(
            atoms=(a, b, c, d), angle=values[1], tolerance=values[2], weight=1, source=numbering.source
        )
    if not groups or len(groups) % 2 or len(values) != 3:
        raise InputError("an assign statement needs two selections and three numbers")
    target, minus, plus = values
    pairs = [
        pair for first, second in zip(groups[::2], groups[1::2], strict=True) for pair in every_pair(first, second)
    ]
    return numbering.restraint(pairs, max(round(target - minus, 3), 0), round(target + plus, 3))


def _either(tokens: list[str]) -> list[Choice]:
    choices = _all_of(tokens)
    while tokens and tokens[-1].lower() == "or":
        tokens.pop()
        choices += _all_of(tokens)
    return choices


def _all_of(tokens: list[str]) -> list[Choice]:
    choices = _factor(tokens)
    while tokens and tokens[-1].lower() == "and":
        tokens.pop()
        choices = [first | second for first, second in product(choices, _factor(tokens))]
    return choices


def _factor(tokens: list[str]) -> list[Choice]:
    word = tokens.pop() if tokens else ""
    if word == "(":
        choices = _either(tokens)
        if not tokens or tokens.pop() != ")":
            raise InputError("a selection lacks its closing bracket")
        return choices
    if word.lower()[:4] not in _KEYS or not tokens:
        raise InputError(f"{word!r} is no selection that we read; use resid, name, segid and resname")
    return [{_KEYS[word.lower()[:4]]: tokens.pop().strip('" ')}]


def _atoms(choice: Choice, numbering: Numbering) -> Sequence[Atom]:
    if "number" not in choice or "atom" not in choice:
        raise InputError("each selection needs a resid and a name")
    chain = choice.get("chain", "")[-1:] if len(numbering.chain_lengths) > 1 else None  # the A of PROA
    return numbering.atoms(numbering.residue(choice["number"], chain, choice.get("residue")), choice["atom"].upper())
