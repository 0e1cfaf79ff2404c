"""Tell an alignment's format from its content, and read it."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin._util.streams import naming, open_text
from rawmsa_plugin.msa.reading.assembly import assemble, is_complex
from rawmsa_plugin.msa.reading.fasta import read_fasta
from rawmsa_plugin.msa.reading.interleaved import clustal_lines, read_interleaved, read_stockholm
from rawmsa_plugin.msa.reading.keyed import BOLTZ_HEADER, PARQUET_START, boltz_as_a3m, chai_as_a3m
from rawmsa_plugin.msa.reading.letters import BLANKS, residues_of
from rawmsa_plugin.msa.reading.psicov import read_psicov
from rawmsa_plugin.msa.reading.query import Wanted, first_difference
from rawmsa_plugin.msa.reading.sources import open_source
from rawmsa_plugin.msa.reading.table import Table
from rawmsa_plugin.msa.reading.text import Text

FORMATS = ("a3m", "a2m", "fasta", "stockholm", "clustal", "psicov")
_UNREAD_FORMATS = {
    "PIR": rb"\s*(C;.*\s*)*>(P1|F1|D[LC]|R[LC]|N[13]|XX);",
    "MSF": rb"\s*(!![AN]A_MULTIPLE_ALIGNMENT|PileUp)|(?s:[^>]{0,2000})\sMSF:\s*\d+",
    "PHYLIP": rb"\s*\d+[ \t]+\d+[ \tIS]*\n",
    "NEXUS": rb"\s*#(?i:NEXUS)",
}
# Rows without gaps are unaligned if nearly all are no more like the query than unrelated proteins would be.
_CHANCE_IDENTITY, _TWILIGHT_IDENTITY, _UNRELATED_SHARE, _NATURAL_LETTERS = 0.06, 0.2, 0.9, 12


def read_text(text: Text, wanted: Wanted, format: str | None, file_name: str | None) -> Target:
    """The target of one file."""
    if is_complex(text.head):
        first_row = Wanted(wanted.title, all_columns=True)
        return part_with(assemble(_parse(text, first_row, None), text.head, first_row, file_name), wanted)
    table = _parse(text, wanted, format)
    if wanted.sequence is not None and not wanted.has_sequence(table.query):
        difference = first_difference(wanted.sequence.decode(), residues_of(table.query).decode())
        raise InputError(f"the query and its row differ {difference}")
    if format is None and not wanted:
        _refuse_unaligned(table)
    return assemble(table, text.head, wanted, file_name)


def read_plain(source: bytes | Path, wanted: Wanted) -> Alignment:
    """One chain's alignment, from a file that a search wrote or from its content."""
    opened = open_source(source)
    with naming(opened.label), text_of(opened.stream) as text:
        return assemble(_parse(text, wanted, None), b"", wanted, None).chains[0]


def part_with(target: Target, wanted: Wanted) -> Target:
    """The whole complex, or the one chain, that has the wanted sequence."""
    if wanted.sequence is None:
        return target
    for part in (target, *map(target.subset, range(len(target.chains)))):
        if wanted.has_sequence(part.sequence.encode()):
            return part
    raise InputError("neither this complex nor any of its chains has the query's sequence")


@contextmanager
def text_of(stream: Any) -> Iterator[Text]:
    """The text of a binary stream. Boltz's and Chai-1's tables come as A3M."""
    with io.BufferedReader(stream) as buffered:
        if buffered.peek(len(PARQUET_START)).startswith(PARQUET_START):
            yield chai_as_a3m(buffered)
            return
        with open_text(buffered) as decoded:
            text = Text(decoded)
            yield boltz_as_a3m(text) if BOLTZ_HEADER.match(text.head) else text


def _parse(text: Text, wanted: Wanted, format: str | None) -> Table:
    if format not in (None, *FORMATS):
        raise InputError(f"{format!r} is not a format; choose from {', '.join(FORMATS)}")
    format = format or _guess_format(text.head)
    if format == "stockholm":
        return read_stockholm(text, wanted)
    if format == "clustal":
        return read_interleaved(clustal_lines(text), wanted)
    if format == "psicov":
        return read_psicov(text, wanted)
    return read_fasta(text, wanted, insertions=None if format is None else format != "fasta")


def _guess_format(head: bytes) -> str | None:
    """None stands for A3M, A2M or FASTA, which only their rows tell apart."""
    if re.match(rb"\s*#\s*STOCKHOLM", head):
        return "stockholm"
    if re.match(rb"\s*(CLUSTAL\s|(MUSCLE|PROBCONS|MSAPROBS|Kalign)\b.*alignment)", head):
        return "clustal"
    for name, start in _UNREAD_FORMATS.items():
        if re.match(start, head):
            raise InputError(f"this is in {name} format, which we do not read; save it as aligned FASTA or Clustal")
    if not re.search(rb"(?m)^[ \t\0]*[^\s\0#;\x1a]", head):
        raise InputError(
            "there is no sequence: the file is empty" + (" but for comments" if head.strip(BLANKS) else "")
        )
    return None if re.search(rb"(?m)^[ \t\0]*>", head) else "psicov"


def _refuse_unaligned(table: Table) -> None:
    """Different proteins of one length would pass for an alignment, and only the first would be predicted."""
    query, hits = table.rows[0], table.rows[1:]
    if not len(hits) or (table.rows[:1000] == GAP).any() or len(np.unique(hits[:1000])) < _NATURAL_LETTERS:
        return
    by_chance = _CHANCE_IDENTITY + 3 * np.sqrt(_CHANCE_IDENTITY / len(query))
    is_unrelated = (hits == query).mean(1) < max(by_chance, _TWILIGHT_IDENTITY)
    if is_unrelated.mean() >= _UNRELATED_SHARE:
        raise InputError(
            f"the {table.count} sequences are equally long but not aligned: they are unlike the first, and have no "
            "gaps; to predict each, use `rawmsa run`; or if this is an alignment, say so with --input-format fasta"
        )
