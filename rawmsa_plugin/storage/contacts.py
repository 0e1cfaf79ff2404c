"""Read other programs' contacts: CASP RR in any dialect, a PSICOV list, or a CCMpred matrix."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rawmsa_hooks import Contacts, InputError, Prediction
from rawmsa_hooks.scales import CONTACT_DISTANCE, Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import open_text, stem, uncompressed_name
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.msa.reading.text import Text

MAX_LENGTH = 10_000
_LONGEST_WORD = 20
_KEYWORD = re.compile(r"(PFRMAT|TARGET|AUTHOR|METHOD|REMARK|RMODE|PARENT|MODEL|TER)(\s|$)", re.IGNORECASE)
_SEQUENCE_REMARK = re.compile(r"REMARK SEQUENCE ([A-Z]+)")
_Rows = list[tuple[int, Floats]]


def read_contacts(path: PathLike, sequence: str | None = None, ranks_suffice: bool = False) -> Prediction:
    """Read a contact file as a prediction with contacts alone. Give `sequence` unless the file has it.

    Scores outside 0 to 1 are no probabilities. They are refused, or if `ranks_suffice`, scaled into that range.
    """
    try:
        with open_text(path) as stream:
            own_sequence, rows = _parse((number, line.decode()) for number, line in Text(stream).lines())
        if sequence and own_sequence and sequence != own_sequence:
            raise InputError(f"the query and the file's sequence differ {first_difference(sequence, own_sequence)}")
        sequence = sequence or own_sequence
        if not sequence:
            raise InputError("the file holds no sequence; give it with --query-fasta")
        if len(sequence) > MAX_LENGTH:
            raise InputError(f"the sequence has {len(sequence):,} residues; the limit for contacts is {MAX_LENGTH:,}")
        if rows and not own_sequence and len(rows[0][1]) in (2, 3) and uncompressed_name(Path(path)).endswith(".csv"):
            raise InputError(
                "this is AlphaLink's list, which holds error rates and no probabilities; give it with --restraints"
            )
        is_list = not rows or (len(rows[0][1]) in (3, 5, 13) and rows[0][1][0] != 0)
        scores = _from_list(rows, len(sequence)) if is_list else _from_matrix(rows, len(sequence))
        if scores.max() > 1 or (is_list and scores.min() < 0):
            if not ranks_suffice:
                raise InputError(
                    f"its scores, {scores.min():.3g} to {scores.max():.3g}, are no probabilities; select with --top"
                )
            scores /= scores.max(initial=1)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Prediction(
        name=stem(Path(path)), sequence=sequence, contacts=Contacts(contact=scores.clip(0).astype(np.float32))
    )


def split_contact_file(lines: Iterable[tuple[int, str]]) -> tuple[str, list[tuple[int, str]]]:
    """Return the sequence and the rows of the first model. Words among CASP's header lines are no sequence."""
    remarked, sequence, in_header = "", "", False
    rows: list[tuple[int, str]] = []
    for number, text in lines:
        line = text.strip()
        keyword, remark = _KEYWORD.match(line), _SEQUENCE_REMARK.fullmatch(line)
        if line in ("END", "ENDMDL") or (rows and line.startswith("MODEL")):
            break
        if remark:
            remarked += remark[1]
        if keyword and keyword[1].upper() == "PFRMAT":
            in_header = True
        if keyword and keyword[1].upper() == "MODEL":
            in_header, sequence = False, sequence if len(sequence) >= _LONGEST_WORD else ""
        if not line or keyword or line.startswith(("#", ">")):
            continue
        if not rows and line.isascii() and line.isalpha():
            if line.isupper() or (line.islower() and not in_header):
                sequence += line.upper()
            continue
        rows.append((number, line))
    return sequence or remarked, rows


def _parse(lines: Iterable[tuple[int, str]]) -> tuple[str, _Rows]:
    sequence, texts = split_contact_file(lines)
    rows: _Rows = []
    for number, line in texts:
        try:
            rows.append((number, np.array(line.split(), float)))
        except ValueError:
            raise InputError(f"line {number}: {line[:40]!r} is no row of a CASP RR, PSICOV or CCMpred file") from None
        if not np.isfinite(rows[-1][1]).all():
            raise InputError(f"line {number}: a value is not finite")
    if not (rows or sequence):
        raise InputError("the file holds no contacts")
    return sequence, rows


def _from_list(rows: _Rows, length: int) -> Floats:
    scores = np.zeros((length, length))
    for number, row in rows:
        if len(row) != len(rows[0][1]):
            raise InputError(f"line {number}: there are {len(row)} fields, where the first row has {len(rows[0][1])}")
        i, j, *rest = row.tolist()
        if not all(1 <= index <= length and index.is_integer() for index in (i, j)):
            raise InputError(f"line {number}: residues {i:g} and {j:g} are not both among 1 to {length}")
        if len(rest) == 3 and rest[1] > CONTACT_DISTANCE:
            raise InputError(f"line {number}: its bound of {rest[1]:g} A is no contact, which lies within 8 A")
        scores[int(i) - 1, int(j) - 1] = scores[int(j) - 1, int(i) - 1] = rest[2 if len(rest) == 3 else 0]
    return scores


def _from_matrix(rows: _Rows, length: int) -> Floats:
    for number, row in rows:
        if len(row) != length or len(rows) != length:
            raise InputError(
                f"line {number}: {len(rows)} rows of {len(row)} values are no matrix for {length} residues"
            )
    scores = np.array([row for _, row in rows])
    np.fill_diagonal(scores, 0)
    return (scores + scores.T) / 2
