"""Choose the engine that a user's options ask for; and `search`, which runs it for one query."""

import shutil
from pathlib import Path

from rawmsa_hooks import Alignment, InputError, RawMsaError, Target
from rawmsa_plugin._util.extras import require
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.resources import available_bytes, usable_cores
from rawmsa_plugin.msa.queries import Query
from rawmsa_plugin.msa.reading import Source, read_sequence
from rawmsa_plugin.msa.searching.engines import Engine, find_targets
from rawmsa_plugin.msa.searching.hmmer import Hmmer
from rawmsa_plugin.msa.searching.local import is_mmseqs_database, require_fasta
from rawmsa_plugin.msa.searching.mmseqs import LEAST_MEMORY, PROGRAM, Mmseqs
from rawmsa_plugin.msa.searching.server import PUBLIC_SERVER, Server

DATABASE_VARIABLE = "RAWMSA_DATABASE"
ENGINES = ("mmseqs", "hmmer")
ROUNDS, EVALUE, SERVER_MINUTES = 3, 1e-3, 60


def search(
    query: Source,
    database: PathLike | None = None,
    *,
    msa_server: str | bool = False,
    engine: str | None = None,
    rounds: int = ROUNDS,
    evalue: float = EVALUE,
    threads: int | None = None,
) -> Alignment:
    """Return the alignment of one sequence. Nothing leaves the machine unless `msa_server` is given.

    Parameters
    ----------
    query
        One sequence, or a FASTA file of one.
    database
        A FASTA file of proteins, or a database of MMseqs2.
    msa_server
        True sends the sequence to ColabFold's public server, and an address to another such server.
    engine
        ``mmseqs`` or ``hmmer``. By default MMseqs2 if it is installed, and else pyhmmer, from the extra ``search``.
    rounds, evalue, threads
        A local search's number of iterations, its threshold for inclusion, and the cores to use.

    Examples
    --------
    >>> search("examples/data/csde.fasta", "tests/reading/programs/sequences.fasta").depth > 5
    True
    """
    if (database is None) == (not msa_server):
        raise InputError("a search needs either a database or msa_server")
    lone = read_sequence(query)
    if database is None:
        chosen: Engine = Server(PUBLIC_SERVER if msa_server is True else str(msa_server), SERVER_MINUTES)
    else:
        chosen = local_engine(Path(database), engine, rounds, evalue, threads)
    return find_target(Query(lone.name, "", (lone.sequence,), (1,)), chosen).chains[0]


def find_target(query: Query, engine: Engine) -> Target:
    """Search for one query, and raise what goes wrong."""
    (found,) = find_targets([query], engine)
    if isinstance(found, RawMsaError):
        raise found
    return found


def local_engine(database: Path, name: str | None, rounds: int, evalue: float, threads: int | None) -> Engine:
    """The engine of this name, or else the fastest that is installed and fits in memory."""
    if name not in (None, *ENGINES):
        raise InputError(f"{name!r} is not a search engine; choose from {', '.join(ENGINES)}")
    if not evalue > 0 or rounds < 1:
        raise InputError(f"the E-value must be above 0 and the rounds 1 or more, not {evalue} and {rounds}")
    is_prepared, has_mmseqs = is_mmseqs_database(database), shutil.which(PROGRAM) is not None
    if not is_prepared:
        require_fasta(database)
    elif name == "hmmer":
        raise InputError(f"{database} is a database of MMseqs2, and hmmer reads only FASTA")
    if (is_prepared or name == "mmseqs") and not has_mmseqs:
        raise InputError(f"this search needs MMseqs2, and no program `{PROGRAM}` is on the PATH")
    fits = has_mmseqs and available_bytes() >= LEAST_MEMORY
    kind = Mmseqs if is_prepared or name == "mmseqs" or (name is None and fits) else Hmmer
    if kind is Hmmer:
        require("pyhmmer")
    return kind(database=database, rounds=rounds, evalue=evalue, threads=threads or usable_cores())
