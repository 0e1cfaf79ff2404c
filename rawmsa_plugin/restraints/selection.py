"""Which contacts are kept, and which atoms stand for them."""

from rawmsa_hooks import Atom, Contacts, Selection
from rawmsa_hooks.features import RankedPairs
from rawmsa_hooks.interfaces import CONFIDENT


def select(contacts: Contacts, selection: Selection, default_probability: float = CONFIDENT) -> RankedPairs:
    """Return the chosen pairs, likeliest first. A pair of probability 0 never fills a quota."""
    least = selection.min_probability if selection.is_limited else default_probability
    pairs = contacts.ranked(selection.min_separation, max(least or 0, 1e-12))
    count = None if selection.top is None else int(selection.top * len(contacts.contact) + 1e-9)
    return RankedPairs(pairs.i[:count], pairs.j[:count], pairs.probability[:count])


def contact_atom(sequence: str, residue: int) -> Atom:
    """CB; or CA for glycine, and for an unknown residue, which may lack a CB."""
    return Atom(residue, "CA" if sequence[residue] in "GX" else "CB")
