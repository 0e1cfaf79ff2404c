"""Open whatever a user gives as an alignment: a path, a file's content, or rows held in Python."""

import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeGuard

import numpy as np

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import stem
from rawmsa_plugin.msa.a3m import a3m_text
from rawmsa_plugin.msa.reading import limits

if TYPE_CHECKING:
    from biotite.sequence import ProteinSequence
    from biotite.sequence.align import Alignment as BiotiteAlignment

type Source = (
    Alignment | Target | PathLike | bytes | IO[Any] | Sequence[str] | np.ndarray | BiotiteAlignment | ProteinSequence
)
STANDARD_INPUT = "-"
SUFFIXES = (
    *(".a3m", ".a2m", ".afa", ".fa", ".faa", ".fas", ".fasta", ".mfa", ".msa"),
    *(".aln", ".clustal", ".clw", ".psicov", ".sto", ".stk", ".sth", ".stockholm", ".pqt"),
    *("_data.json", ".tar", ".tgz"),
)
"""How alignments are named. A suffix never decides how a file is read."""
_FILE_NAME = re.compile(r".*[/\\].*|[^.]*[^.-](\.[a-z0-9]{2,})+|[^.]+\.(TXT|FA|FASTA|ALN|STO)")


class Opened(NamedTuple):
    """A binary stream, what messages call it, and its file's name without the suffixes."""

    stream: IO[bytes]
    label: str
    file_name: str | None = None


def is_list_of_sources(source: object) -> TypeGuard[Sequence[Source]]:
    """Whether this lists alignments or their files, and not the rows of one alignment."""
    if isinstance(source, np.ndarray) and source.ndim == 1:
        source = source.tolist()
    if not isinstance(source, list | tuple) or not source:
        return False
    first = source[0]
    if isinstance(first, str):
        is_lone_word = len(source) == 1 and not _is_content(first)
        if is_lone_word or ">" in first or _FILE_NAME.fullmatch(first) or os.path.isfile(first):  # noqa: PTH113
            return True
    return any(isinstance(each, Alignment | Target | os.PathLike) for each in source)


def open_source(source: Any) -> Opened:
    """Open a path, or put anything else into a stream."""
    if isinstance(source, str) and source == STANDARD_INPUT:
        return Opened(open(sys.stdin.fileno(), "rb", closefd=False), "standard input")
    if isinstance(source, os.PathLike) or (isinstance(source, str) and not _is_content(source)):
        path = Path(source)
        if path.stat().st_size > limits.MAX_BYTES:
            raise InputError(f"{source}: the file is over {limits.MAX_BYTES >> 30} GB, which is the limit")
        return Opened(path.open("rb"), str(source), stem(path) if path.is_file() else None)
    content = source.read() if hasattr(source, "read") else source
    if isinstance(content, Alignment):
        content = a3m_text(content)
    if not isinstance(content, str | bytes):
        content = "".join(f">row_{number}\n{row}\n" for number, row in enumerate(_rows(content), 1))
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    return Opened(stream, str(getattr(source, "name", "the alignment")))


def _is_content(text: str) -> bool:
    is_sequence = re.fullmatch(r"[A-Z]+\*?", text) and not os.path.exists(text)  # noqa: PTH110
    return "\n" in text or not text or bool(is_sequence)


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
