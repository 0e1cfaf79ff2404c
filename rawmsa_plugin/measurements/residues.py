"""Check the residues and atoms that a file names against the target."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from rawmsa_hooks import Atom, DistanceRestraint, InputError
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.structures.residues import atoms_matching
from rawmsa_plugin.structures.sites import letter_of

_RESIDUE = re.compile(r"([A-Za-z]|[A-Za-z]{3})?\s*(-?\d+)(?:[.,]0+)?")


@dataclass(frozen=True)
class Numbering:
    """A target, and the name under which restraints on it are recorded."""

    sequence: str
    chain_lengths: Sequence[int]
    source: str

    def chain(self, label: str | None) -> slice:
        """The residues of a chain named by its letter, or its number from 1. A single chain needs no name."""
        spans = chain_spans(self.chain_lengths)
        letters = [chain_letter(place) for place in range(len(spans))]
        if not label and len(spans) > 1:
            raise InputError(f"the target has chains {', '.join(letters)}, so each residue needs its chain")
        for place, letter in enumerate(letters):
            if not label or label.upper() in (letter, str(place + 1)):
                return spans[place]
        raise InputError(f"there is no chain {label!r}; the target has {', '.join(letters)}")

    def residue(self, text: str, chain: str | None = None, name: str | None = None) -> int:
        """The place in the target, from 0, of a residue written as 45, K45 or LYS45, or named apart."""
        match, span = _RESIDUE.fullmatch(text.strip()), self.chain(chain)
        if not match:
            raise InputError(f"{text!r} is no residue number")
        number, name = int(match[2]), match[1] or name
        if not 1 <= number <= span.stop - span.start:
            raise InputError(f"residue {number} is outside 1 to {span.stop - span.start}")
        own = self.sequence[span.start + number - 1]
        if name and own != "X" and (name.upper() if len(name) == 1 else letter_of(name.upper())) != own:
            raise InputError(f"residue {number} is {own} in the sequence, and not {name}")
        return span.start + number - 1

    def atoms(self, residue: int, pattern: str | None) -> list[Atom]:
        """The atoms that a name stands for, with any wildcards. By default that is CB, or CA for glycine."""
        if not pattern or pattern.upper() == "CB":
            return [contact_atom(self.sequence, residue)]
        names = atoms_matching(self.sequence[residue], pattern)
        if not names:
            raise InputError(f"{self.sequence[residue]} has no atom {pattern!r}")
        return [Atom(residue, name) for name in names]

    def restraint(
        self, pairs: Sequence[tuple[Atom, Atom]], lower: float, upper: float, confidence: float = 1
    ) -> DistanceRestraint:
        """One restraint, which any of the pairs may meet."""
        if not 0 <= lower <= upper < math.inf or upper == 0:
            raise InputError(f"the bounds {lower:g} and {upper:g} A need 0 <= lower <= upper")
        if not 0 <= confidence <= 1:
            raise InputError(f"a confidence must be from 0 to 1, not {confidence:g}")
        pairs = [pair for pair in pairs if pair[0] != pair[1]]
        if not pairs:
            raise InputError("an atom is restrained to itself; links between copies of one chain cannot be used")
        first, second = pairs[0]
        plain = DistanceRestraint(
            first=first, second=second, lower=lower, upper=upper, weight=confidence, source=self.source
        )
        return plain.with_pairs(pairs)


def every_pair(first: Sequence[Atom], second: Sequence[Atom]) -> list[tuple[Atom, Atom]]:
    """Each atom of one group with each of the other."""
    return list(product(first, second))


def number(text: str) -> float:
    """A number with a decimal point or a decimal comma."""
    try:
        return float(text.strip().replace(",", "."))
    except ValueError:
        raise InputError(f"{text!r} is not a number") from None
