"""Give each input a name of its own."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from rawmsa_plugin._util.streams import stem
from rawmsa_plugin.msa.reading import STANDARD_INPUT
from rawmsa_plugin.msa.reading.folders import folder_name


@dataclass(frozen=True)
class Job:
    """The alignments of one query, and the name of its output files."""

    name: str
    sources: tuple[str, ...]

    def __str__(self) -> str:
        return ",".join(self.sources)


def make_jobs(
    sources: Iterable[str],
    suffixes: Sequence[str],
    is_free: Callable[[str, str], bool] = lambda name, source: True,
    by_chain: bool = True,
) -> list[Job]:
    """One job a source, named by its stem. Where output files would clash, even by case alone, a name gets -2, -3, ...

    Besides equal stems, x clashes with x.casp14 (in x.casp14.rr), and with x.chain2 if a complex is written `by_chain`.
    `is_free` says whether earlier batches have left a name to a source.
    """
    infixes = {long.removesuffix(short) for long in suffixes for short in suffixes if long.endswith(short)}
    chain = r"(\.chain\d+)?" if by_chain else ""
    derived = re.compile(rf"{chain}({'|'.join(map(re.escape, infixes))})?$")
    stems = {source: _stem(source) for source in sources}
    wished = {name.casefold() for name in stems.values()}
    taken: set[str] = set()
    next_number: dict[str, int] = {}
    jobs = []
    for source, base in stems.items():
        name, key = base, base.casefold()
        parent = derived.sub("", key)
        if key in taken or (parent != key and parent in wished) or not is_free(base, source):
            for number in count(next_number.get(key, 2)):
                name = f"{base}-{number}"
                if name.casefold() not in taken and name.casefold() not in wished and is_free(name, source):
                    next_number[key] = number + 1
                    break
        taken.add(name.casefold())
        jobs.append(Job(name, (source,)))
    return jobs


def _stem(source: str) -> str:
    if source == STANDARD_INPUT:
        return "stdin"
    return folder_name(Path(source)) if os.path.isdir(source) else stem(Path(source))  # noqa: PTH112
