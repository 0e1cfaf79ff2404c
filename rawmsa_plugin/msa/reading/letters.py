"""What each character of a row means."""

import string

from rawmsa_hooks import InputError

INVALID = b"!"
BLANKS = b" \t\n\v\f\0\x1a"
INSERTIONS = string.ascii_lowercase.encode() + b"."
_MEANING = {letter: letter.upper() for letter in string.ascii_letters} | dict.fromkeys("-.~*", "-") | {"?": "X"}
TABLE = bytes(ord(_MEANING.get(chr(code), INVALID.decode())) for code in range(256))


def columns_of(row: bytes) -> bytes:
    """Take every character as a column: an upper-case letter, ``-``, or `INVALID`."""
    return row.translate(TABLE, BLANKS)


def residues_of(row: bytes) -> bytes:
    """The row's sequence, in upper case and without gaps."""
    return columns_of(row).replace(b"-", b"")


def name_of(title: bytes) -> bytes:
    """A title's first word."""
    return b"".join(title.split(maxsplit=1)[:1]) or b"query"


def quoted(name: bytes) -> str:
    """A row's name, fit for a message."""
    return repr(name[:60].decode(errors="replace"))


def refuse_invalid(row: bytes, line: int, name: bytes) -> None:
    """Raise `InputError` at the first character that is no residue and no gap. The row starts on `line`."""
    if INVALID not in columns_of(row):
        return
    place = next(place for place, code in enumerate(row) if TABLE[code] == INVALID[0] and code not in BLANKS)
    line += row.count(b"\n", 0, place)
    character = row[place : place + 4].decode(errors="replace")[0]
    hint = "; give each chain of a complex its own alignment" if character in ":/" else ""
    raise InputError(f"line {line}: row {quoted(name)} has {character!r}, which is neither a residue nor a gap{hint}")
