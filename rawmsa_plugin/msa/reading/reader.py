"""Open any source of an alignment, tell its format from its content, and name it in errors."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.msa.reading import limits
from rawmsa_plugin.msa.reading.assembly import assemble
from rawmsa_plugin.msa.reading.fasta import read_fasta
from rawmsa_plugin.msa.reading.interleaved import clustal_lines, read_interleaved, stockholm_lines
from rawmsa_plugin.msa.reading.letters import BLANKS, residues_of
from rawmsa_plugin.msa.reading.psicov import read_psicov
from rawmsa_plugin.msa.reading.query import Wanted, first_difference
from rawmsa_plugin.msa.reading.table import Table
from rawmsa_plugin.msa.reading.text import Text

if TYPE_CHECKING:
    from biotite.sequence import ProteinSequence
    from biotite.sequence.align import Alignment as BiotiteAlignment

Source: TypeAlias = (
    "Alignment | PathLike | bytes | IO[Any] | Sequence[str] | np.ndarray | BiotiteAlignment | ProteinSequence"
)
FORMATS = ("a3m", "a2m", "fasta", "stockholm", "clustal", "psicov")
SUFFIXES = (
    *(".a3m", ".a2m", ".afa", ".fa", ".faa", ".fas", ".fasta", ".mfa", ".msa"),
    *(".aln", ".clustal", ".clw", ".psicov", ".sto", ".stk", ".sth", ".stockholm"),
)
"""How alignments are named. A suffix never decides how a file is read."""


def read_alignments(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> list[Alignment]:
    """Read an alignment: one item for a single chain, or one for each chain of a ColabFold complex.

    Parameters
    ----------
    source
        A path (``-`` is standard input), an open file, a file's content, a lone sequence in upper case, a list of
        rows, an N x L array of letters or of their ASCII codes, or a biotite alignment or sequence.
    query
        The name of the query's row. By default the query is the first row that is not an annotation.
    sequence
        The query's sequence. The row that has it becomes the query; if none has, that is an error.
    format
        One of `FORMATS`, to overrule what the content suggests.
    """
    if isinstance(source, Alignment):
        if query is None and sequence is None:
            return [source]
        source = b"".join(b">%s\n%s\n" % (source.name.encode(), row.tobytes()) for row in source.letters)
    wanted = Wanted(
        None if query is None else b"".join(query.encode().removeprefix(b">").split()[:1]),
        None if sequence is None else residues_of(sequence.encode()),
    )
    label, opened = _open(source)
    try:
        with opened as stream:
            text = Text(stream)
            table = _parse(text, wanted, format)
        if wanted.sequence is not None and wanted.sequence != (found := residues_of(table.query)):
            difference = first_difference(wanted.sequence.decode(), found.decode())
            raise InputError(f"the query and its row differ {difference}")
        return assemble(table, text.head, bool(wanted))
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{label}: the gzip data is damaged or cut short ({error})") from None


def read_alignment(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> Alignment:
    """Read the alignment of one chain. The arguments are those of `read_alignments`."""
    first, *others = read_alignments(source, query=query, sequence=sequence, format=format)
    if others:
        raise InputError(f"this is a complex of {1 + len(others)} chains; take them one by one from read_alignments()")
    return first


def read_sequence(source: Source) -> Alignment:
    """Read a file that must hold exactly one sequence."""
    if (alignment := read_alignment(source)).depth > 1:
        raise InputError(f"{source!s}: there are {alignment.depth} sequences, where one query is expected")
    return alignment


def is_list_of_sources(source: object) -> TypeGuard[Sequence[Source]]:
    """Whether this lists alignments or their files, and not the rows of one alignment."""
    return isinstance(source, list | tuple) and any(
        isinstance(each, Alignment | os.PathLike) or (isinstance(each, str) and each.endswith((*SUFFIXES, ".gz")))
        for each in source
    )


def _parse(text: Text, wanted: Wanted, format: str | None) -> Table:
    if format not in (None, *FORMATS):
        raise InputError(f"{format!r} is not a format; choose from {', '.join(FORMATS)}")
    format = format or _guess_format(text.head)
    if format == "stockholm":
        return read_interleaved(stockholm_lines(text), wanted)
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
    if not re.search(rb"(?m)^[ \t\0]*[^\s\0#;\x1a]", head):
        raise InputError("there is no sequence: the file is empty" + " but for comments" * bool(head.strip(BLANKS)))
    return None if re.search(rb"(?m)^[ \t\0]*>", head) else "psicov"


def _open(source: Any) -> tuple[str, AbstractContextManager[IO[bytes]]]:
    if isinstance(source, str) and source == "-":
        return "standard input", open(sys.stdin.fileno(), "rb", closefd=False)
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not _is_content(source)):
        if Path(source).stat().st_size > limits.MAX_BYTES:
            raise InputError(f"{source}: the file is over {limits.MAX_BYTES >> 30} GB, which is the limit")
        return str(source), Path(source).open("rb")
    content = source.read() if hasattr(source, "read") else source
    if not isinstance(content, str | bytes):
        content = "".join(f">row_{number}\n{row}\n" for number, row in enumerate(_rows(content), 1))
    label = str(getattr(source, "name", "the alignment"))
    return label, io.BytesIO(content.encode() if isinstance(content, str) else content)


def _is_content(text: str) -> bool:
    return "\n" in text or not text or (bool(re.fullmatch(r"[A-Z]+\*?", text)) and not os.path.exists(text))  # noqa: PTH110


def _rows(source: Any) -> list[str]:
    if is_list_of_sources(source):
        raise InputError("this is a list of alignments; read them one by one")
    if hasattr(source, "get_gapped_sequences"):
        return source.get_gapped_sequences()
    if hasattr(source, "get_alphabet"):
        return [str(source)]
    if isinstance(source, np.ndarray) and source.dtype.kind in "iu":
        if source.ndim != 2 or (source.size and not ord("*") <= source.min() <= source.max() <= ord("z")):
            raise InputError("an array of numbers must be N x L and hold the ASCII codes of letters")
        return [row.tobytes().decode() for row in source.astype(np.uint8)]
    try:
        return ["".join(row) for row in (source.astype(str) if isinstance(source, np.ndarray) else source)]
    except TypeError:
        raise InputError(f"a {type(source).__name__} like this is not an alignment that we read") from None
