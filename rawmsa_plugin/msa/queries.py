"""The sequences that a user wants alignments for: pasted, in a FASTA file, or in ColabFold's CSV."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.streams import naming, open_text, uncompressed_name
from rawmsa_plugin._util.tables import read_rows
from rawmsa_plugin.msa.reading import read_sequence, read_target
from rawmsa_plugin.msa.reading.sources import open_source
from rawmsa_plugin.msa.reading.text import Text

MOST_QUERIES = 1_000_000
_ALWAYS_ALIGNED = (".a3m", ".a2m", ".afa", ".msa", ".mfa")
_PASTED = re.compile(r"\s*>.*\n(?s:.*)|[A-Z:\s]{16,}\*?\s*|[a-z:\s]{30,}")
_COLUMN = re.compile(r'(?i)(?<![^,;\t])[ "]*(id|sequence)[ "]*(?![^,;\t])')
_COMMENTS = re.compile(r"(?m)^[ \t]*[#;].*")
_BARE = re.compile(r"[A-Za-z:*\s]+")


@dataclass(frozen=True)
class Query:
    """A protein or a complex: its different chains, and their copies. One that cannot be used has a `problem`."""

    name: str
    origin: str
    chains: tuple[str, ...] = ()
    copies: tuple[int, ...] = ()
    problem: str | None = None

    @property
    def text(self) -> str:
        """The chains and their copies, joined by colons."""
        return ":".join(chain for chain, count in zip(self.chains, self.copies, strict=True) for _ in range(count))


def is_pasted(text: str) -> bool:
    """Whether an argument is a sequence or a FASTA text, and not a file's name. A short word may be a mistyped one."""
    return bool(_PASTED.fullmatch(text)) and not os.path.exists(text)  # noqa: PTH110, since it may be too long for a path


def read_queries(source: str) -> list[Query] | None:
    """The queries of a pasted text or of a path; or None if it holds an alignment.

    FASTA is an alignment if its rows have gaps and are equally long, or if its name says so, as in ``.a3m``.
    """
    path, pasted = Path(source), is_pasted(source)
    if not pasted and (path.is_dir() or uncompressed_name(path).lower().endswith(_ALWAYS_ALIGNED)):
        return None
    opened = open_source(source.encode() if pasted else source)
    origin, name = "the pasted sequence" if pasted else opened.label, opened.file_name or "query"
    with naming(origin), open_text(opened.stream) as decoded:
        text = Text(decoded)
        start = _COMMENTS.sub("", text.head.decode()).lstrip()
        table = not start.startswith(">") and any(len(_COLUMN.findall(line)) > 1 for line in start.splitlines())
        if not (table or start.startswith(">") or _BARE.fullmatch(start)):
            return None
        whole = text.whole().decode()
        content = _COMMENTS.sub("", whole).strip()
        records = list(_table_records(whole) if table else _records(content, name))
    if not records:
        raise InputError(f"{origin}: the table has a header, and no sequences under it")
    if len(records) > MOST_QUERIES:
        raise InputError(f"{origin}: there are {len(records):,} sequences, and the limit is {MOST_QUERIES:,}")
    if not table and _is_alignment(content, [row for _, row in records]):
        return None
    return [_query(title.split(maxsplit=1)[0] if title.strip() else name, row, origin) for title, row in records]


def _table_records(content: str) -> Iterator[tuple[str, str]]:
    _, *rows = read_rows(content.splitlines(), _COLUMN)
    for _, row in rows:
        yield "_".join(row["id"].split()), row["sequence"]


def _records(content: str, name: str) -> Iterator[tuple[str, str]]:
    if not content.startswith(">"):
        yield name, content
        return
    for record in re.split(r"(?m)^[ \t]*>", content)[1:]:
        title, _, row = record.partition("\n")
        yield title, row


def _is_alignment(content: str, rows: list[str]) -> bool:
    if not content.startswith(">"):  # bare lines are one wrapped sequence, or the rows of an alignment
        return ":" not in content and read_target(f"{content}\n").chains[0].depth > 1
    whole, matched = ({len(re.sub(left_out, "", row)) for row in rows} for left_out in (r"[\s\0]", r"[\s\0a-z.]"))
    return len(rows) > 1 and any("-" in row for row in rows) and (len(whole) == 1 or len(matched) == 1)


def _query(name: str, row: str, origin: str) -> Query:
    try:
        copies = Counter(read_sequence(f">{name}\n{chain}\n").sequence for chain in row.split(":"))
    except InputError as error:
        cause = re.sub(r"^the alignment: (line \d+: )?", "", str(error))
        return Query(name, origin, problem=cause)
    return Query(name, origin, tuple(copies), tuple(copies.values()))
