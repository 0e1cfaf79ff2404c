"""List the inputs, and give each a name of its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading import SUFFIXES

STANDARD_INPUT = "-"
_OUR_OUTPUTS = (".msa.a3m", ".ss.a3m")


@dataclass(frozen=True)
class Job:
    """The alignments of one query, and the name of its output files."""

    name: str
    sources: tuple[str, ...]


def stem(path: Path) -> str:
    """The file's name without ``.gz`` and its last suffix. Other dots stay, and so does a version such as ``.2``."""
    return re.sub(r"(?i)(?<=.)(\.[a-z][a-z0-9]*)?(\.gz)?$", "", path.name, count=1)


def alignment_files(folder: Path) -> list[Path]:
    """The files directly in `folder` that are named like alignments, sorted."""
    files = (path for path in folder.iterdir() if path.name.lower().removesuffix(".gz").endswith(SUFFIXES))
    return sorted(path for path in files if not path.name.startswith(".") and not path.is_dir())


def expand(inputs: Iterable[str], output: Path) -> Iterator[str]:
    """Replace each folder by its alignments, leaving out those that we wrote there."""
    for each in inputs:
        if each == STANDARD_INPUT or not (folder := Path(each)).is_dir():
            yield each
            continue
        ours = _OUR_OUTPUTS if folder.resolve() == output.resolve() else ()
        if not (files := [str(path) for path in alignment_files(folder) if not path.name.endswith(ours)]):
            raise InputError(f"{folder}: no file there ends in {', '.join(SUFFIXES)}; name the files themselves")
        yield from files


def read_list(path: Path) -> list[str]:
    """Read one path a line, perhaps in quotes. Blank lines and lines that start with ``#`` are skipped."""
    lines = (line.strip().strip('"') for line in path.read_text("utf-8-sig", "surrogateescape").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def make_jobs(sources: Iterable[str], suffixes: Sequence[str]) -> list[Job]:
    """One job a source, named by its stem. Where output files would clash, even by case alone, a name gets -2, -3, ...

    Besides equal stems, x clashes with x.chain2 (a chain of a complex) and with x.casp14 (in x.casp14.rr).
    """
    infixes = {
        re.escape(long.removesuffix(short))
        for long in suffixes
        for short in suffixes
        if long != short and long.endswith(short)
    }
    derived = re.compile(rf"(\.chain\d+)?({'|'.join(infixes)})?$")
    stems = {source: "stdin" if source == STANDARD_INPUT else stem(Path(source)) for source in sources}
    wished = {name.casefold() for name in stems.values()}
    taken: set[str] = set()
    numbers: dict[str, int] = {}
    jobs = []
    for source, base in stems.items():
        name, key = base, base.casefold()
        clashes = key in taken or ((parent := derived.sub("", key)) != key and parent in wished)
        while clashes:
            numbers[key] = numbers.get(key, 1) + 1
            name = f"{base}-{numbers[key]}"
            clashes = name.casefold() in taken or name.casefold() in wished
        taken.add(name.casefold())
        jobs.append(Job(name, (source,)))
    return jobs
