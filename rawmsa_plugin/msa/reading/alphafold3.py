"""AlphaFold 3's input, and the NAME_data.json that its search writes."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec

from rawmsa_hooks import InputError

JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')


class _Protein(msgspec.Struct, rename="camel"):
    sequence: str
    id: str | list[str] = "A"
    unpaired_msa: str | None = None
    unpaired_msa_path: str | None = None
    paired_msa: str | None = None
    paired_msa_path: str | None = None


class _Entity(msgspec.Struct):
    protein: _Protein | None = None


class _Job(msgspec.Struct):
    sequences: list[_Entity]
    name: str = ""


class Protein(NamedTuple):
    """A sequence, its copies, and its two alignments: each a file's content, a path, or None."""

    sequence: str
    copies: int
    unpaired: bytes | Path | None
    paired: bytes | Path | None


class Job(NamedTuple):
    """The different proteins, and how many other molecules there are."""

    name: str
    proteins: list[Protein]
    others: int


def read_job(text: bytes, folder: Path) -> Job:
    """Paths count from `folder`, as AlphaFold 3 counts them from the file's."""
    if text.lstrip().startswith(b"["):
        raise InputError(
            "this is a job for the AlphaFold Server, which holds no alignments; give its sequences to `rawmsa run`"
        )
    try:
        job = msgspec.json.decode(text, type=_Job)
    except msgspec.DecodeError as error:
        raise InputError(f"not an input of AlphaFold 3 ({error})") from None

    def source(inline: str | None, path: str | None) -> bytes | Path | None:
        return folder / path if path else None if inline is None else inline.encode()

    proteins: dict[str, Protein] = {}
    for each in (entity.protein for entity in job.sequences if entity.protein):
        copies = len(each.id) if isinstance(each.id, list) else 1
        sources = source(each.unpaired_msa, each.unpaired_msa_path), source(each.paired_msa, each.paired_msa_path)
        earlier = proteins.get(each.sequence, Protein(each.sequence, 0, *sources))
        proteins[each.sequence] = earlier._replace(copies=earlier.copies + copies)
    if not proteins:
        raise InputError("this input of AlphaFold 3 has no protein")
    return Job(job.name, list(proteins.values()), sum(entity.protein is None for entity in job.sequences))
