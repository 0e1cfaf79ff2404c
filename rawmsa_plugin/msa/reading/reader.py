"""Tell an alignment's format from its content, read it, and name it in errors."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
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
from rawmsa_plugin.msa.reading.sources import Source, open_source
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


def read_target(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> Target:
    """Read the alignment of one chain, or a ColabFold complex with its pairing and its numbers of copies.

    Parameters
    ----------
    source
        A path (``-`` is standard input), an open file, a file's content, a lone sequence in upper case, a list of
        rows, an N x L array of letters or of their ASCII codes, or a biotite alignment or sequence.
    query
        The title or the name of the query's row. By default the query is the first row that is not an annotation.
    sequence
        The query's sequence. The row, or the chain of a complex, that has it is read; if none has, that is an error.
    format
        One of `FORMATS`, to overrule what the content suggests.

    Examples
    --------
    >>> read_target("#4,3\\t1,2\\n>101\\t102\\nMKVLHEW\\n").copies
    (1, 2)
    """
    if isinstance(source, Target):
        return source
    if isinstance(source, Alignment) and query is None and sequence is None:
        return Target(chains=(source,))
    wanted = Wanted(
        None if query is None else query.strip().removeprefix(">").encode(errors="surrogateescape"),
        None if sequence is None else residues_of(sequence.encode()),
    )
    opened = open_source(source)
    with naming(opened.label), _text_of(opened.stream) as text:
        if is_complex(text.head):
            first_row = Wanted(wanted.title, all_columns=True)
            whole = assemble(_parse(text, first_row, None), text.head, first_row, opened.file_name)
            return whole if wanted.sequence is None else _part_with(whole, wanted)
        table = _parse(text, wanted, format)
        if wanted.sequence is not None and not wanted.has_sequence(table.query):
            difference = first_difference(wanted.sequence.decode(), residues_of(table.query).decode())
            raise InputError(f"the query and its row differ {difference}")
        if format is None and not wanted:
            _refuse_unaligned(table)
        return assemble(table, text.head, wanted, opened.file_name)


def read_alignments(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> list[Alignment]:
    """Read an alignment: one item for a single chain, or one for each chain of a ColabFold complex.

    Parameters
    ----------
    source, query, sequence, format
        As for `read_target`.

    Examples
    --------
    >>> [chain.sequence for chain in read_alignments("#4,3\\t1,1\\n>101\\t102\\nMKVLHEW\\n")]
    ['MKVL', 'HEW']
    """
    return list(read_target(source, query=query, sequence=sequence, format=format).chains)


def read_alignment(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> Alignment:
    """Read the alignment of one chain.

    Parameters
    ----------
    source, query, sequence, format
        As for `read_target`.

    Examples
    --------
    >>> alignment = read_alignment("examples/data/csde.a3m")
    >>> alignment.name, alignment.depth, alignment.length
    ('CsdE', 69, 147)
    """
    first, *others = read_alignments(source, query=query, sequence=sequence, format=format)
    if others:
        raise InputError(f"this is a complex of {1 + len(others)} chains, where the alignment of one chain is needed")
    return first


def read_sequence(source: Source) -> Alignment:
    """Read a file that must hold exactly one sequence."""
    alignment = read_alignment(source)
    if alignment.depth > 1:
        raise InputError(f"{source!s}: there are {alignment.depth} sequences, where one query is expected")
    return alignment


@contextmanager
def _text_of(stream: Any) -> Iterator[Text]:
    with io.BufferedReader(stream) as buffered:
        if buffered.peek(len(PARQUET_START)).startswith(PARQUET_START):
            yield chai_as_a3m(buffered)
            return
        with open_text(buffered) as decoded:
            text = Text(decoded)
            yield boltz_as_a3m(text) if BOLTZ_HEADER.match(text.head) else text


def _part_with(target: Target, wanted: Wanted) -> Target:
    """The whole complex, or the one chain, that has the wanted sequence."""
    for part in (target, *map(target.subset, range(len(target.chains)))):
        if wanted.has_sequence(part.sequence.encode()):
            return part
    raise InputError("neither this complex nor any of its chains has the query's sequence")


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
            "gaps; give each protein its own file, or if this is an alignment, say so with --input-format fasta"
        )
