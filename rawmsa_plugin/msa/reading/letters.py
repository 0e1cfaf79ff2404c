"""What each character of a row means."""

import re
import string

from rawmsa_hooks import InputError

INVALID = b"!"
BLANKS = b" \t\n\v\f\0\x1a"
INSERTIONS = string.ascii_lowercase.encode() + b"."
_MEANING = {letter: letter.upper() for letter in string.ascii_letters} | dict.fromkeys("-.~*", "-") | {"?": "X"}
TABLE = bytes(ord(_MEANING.get(chr(code), INVALID.decode())) for code in range(256))
_ANNOTATION_NAME = re.compile(rb"(ss|sa|aa)_(pred|conf|dssp|cons)|(.*_)?[Cc]onsensus")
_ANNOTATION_ROW = re.compile(rb"[-.~\sA-ILST0-9]*")


def columns_of(row: bytes) -> bytes:
    """Take every character as a column: an upper-case letter, ``-``, or `INVALID`."""
    return row.translate(TABLE, BLANKS)


def residues_of(row: bytes) -> bytes:
    """The row's sequence, in upper case and without gaps."""
    return columns_of(row).replace(b"-", b"")


def is_annotation(name: bytes, row: bytes) -> bool:
    """Whether this is one of HH-suite's rows of secondary structure, accessibility or consensus, and no sequence."""
    return bool(_ANNOTATION_NAME.fullmatch(name) or (name[:3] in (b"ss_", b"sa_") and _ANNOTATION_ROW.fullmatch(row)))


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
