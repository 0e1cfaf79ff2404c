"""An iterative search by MMseqs2, for many queries at once."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rawmsa_hooks import Alignment, RawMsaError
from rawmsa_plugin._util.resources import available_bytes
from rawmsa_plugin.msa.searching.engines import MOST_HITS, alignment_from
from rawmsa_plugin.msa.searching.local import LocalSearch, is_mmseqs_database

PROGRAM = "mmseqs"
_QUERIES_A_SEARCH = 2000
_WORD_SCORES, _CANDIDATES = "seq:90,prof:72", 2000  # more sensitive than -s 7.5; for each query and round
LEAST_MEMORY = 2.5e9
"""In bytes. Its tables of words take most of that, however small the parts of the database are."""
_MEMORY_SHARE = 0.8
_LEAST_INDEXED, _INDEX_BYTES, _INDEX_A_RESIDUE = 20e6, 1e9, 8  # residues; bytes
_COLUMNS = "query,qstart,qend,qaln,taln,theader"


class Mmseqs(LocalSearch):
    """MMseqs2 cuts the database into as many parts as the free memory needs. Its files go to a temporary folder."""

    def align(self, sequences: Sequence[str]) -> Iterator[Alignment]:
        with tempfile.TemporaryDirectory(prefix="rawmsa-") as scratch:
            database = self.database.absolute()
            if not is_mmseqs_database(database):
                _run("createdb", database, database := Path(scratch, "targets"), "--dbtype", 1, "--write-lookup", 0)
                self._index(database)
            for start in range(0, len(sequences), _QUERIES_A_SEARCH):
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    yield from self._search(sequences[start : start + _QUERIES_A_SEARCH], database, Path(folder))

    def _index(self, database: Path) -> None:
        """Each round would build this index again, and that is most of its time. It must fit in memory."""
        size = database.stat().st_size
        room = min(_MEMORY_SHARE * available_bytes(), shutil.disk_usage(database.parent).free / 2)
        if self.rounds > 1 and size > _LEAST_INDEXED and _INDEX_BYTES + _INDEX_A_RESIDUE * size < room:
            _run("createindex", database, database.parent / "work", "--mask", 0, "--threads", self.threads)

    def _search(self, sequences: Sequence[str], database: Path, folder: Path) -> Iterator[Alignment]:
        fasta, queries, hits, table = (folder / name for name in ("queries.fasta", "queries", "hits", "table"))
        fasta.write_text("".join(f">{number}\n{each}\n" for number, each in enumerate(sequences)))
        _run("createdb", fasta, queries, "--dbtype", 1, "--shuffle", 0)
        settings = {
            "--num-iterations": self.rounds,
            "-e": self.evalue,
            "--e-profile": self.evalue,
            "--k-score": _WORD_SCORES,
            "--mask": 0,
            "--db-load-mode": 2,  # map the index, and do not copy it
            "--max-seqs": _CANDIDATES,
            "--split-memory-limit": f"{int(_MEMORY_SHARE * available_bytes()) >> 20}M",
            "--threads": self.threads,
        }
        _run(
            "search",
            queries,
            database,
            hits,
            folder / "work",
            "-a",
            *(word for pair in settings.items() for word in pair),
        )
        _run("convertalis", queries, database, hits, table, "--format-output", _COLUMNS, "--threads", self.threads)
        with table.open("rb") as lines:  # each query's hits come together, but the queries in any order
            for number, own in groupby(lines, key=lambda line: int(line.partition(b"\t")[0])):
                with (folder / f"{number}.hits").open("ab") as file:
                    file.writelines(own)
        for number, sequence in enumerate(sequences):
            path = folder / f"{number}.hits"
            found = path.read_bytes().split(b"\n")[:-1][:MOST_HITS] if path.exists() else []
            records = [b">query\n%s\n" % sequence.encode(), *(_record(line, len(sequence)) for line in found)]
            yield alignment_from(sequence, [b"".join(records)])


def _record(line: bytes, length: int) -> bytes:
    """One hit in A3M form. MMseqs2's own A3M would lose its title, which names the organism."""
    _, start, end, query, hit, title = line.split(b"\t", 5)
    row = bytearray(hit.upper().replace(b"*", b"X"))
    for gap in re.finditer(b"-+", query):
        row[gap.start() : gap.end()] = row[gap.start() : gap.end()].lower()
    return b">%s\n%s%s%s\n" % (title.strip(), b"-" * (int(start) - 1), row, b"-" * (length - int(end)))


def _run(*arguments: object) -> None:
    done = subprocess.run([PROGRAM, *map(str, arguments), "-v", "1"], capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = "; ".join((done.stderr.strip() or done.stdout.strip()).splitlines()[-3:])
        raise RawMsaError(f"`{PROGRAM} {arguments[0]}` failed ({cause}); --engine hmmer searches without it")
