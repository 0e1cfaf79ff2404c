"""Build an alignment from a sequence and a local FASTA database, with pyhmmer's jackhmmer. Nothing leaves the machine."""

import io
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin.extras import require
from rawmsa_plugin.files import PathLike
from rawmsa_plugin.reading import Source, read_alignment, read_sequence

DATABASE_VARIABLE = "RAWMSA_DATABASE"
_QUERY = "rawmsa_query"  # a name that no hit has


def search(
    query: Source, database: PathLike, *, rounds: int = 3, evalue: float = 1e-3, threads: int | None = None
) -> Alignment:
    """Return the query's alignment after `rounds` of search, as the rawMSA paper made them. The database is streamed."""
    require("pyhmmer")
    from pyhmmer import easel, hmmer

    if not evalue > 0:
        raise InputError(f"the E-value must be above 0, not {evalue}")
    lone, alphabet = read_sequence(query), easel.Alphabet.amino()
    digital = easel.TextSequence(name=_QUERY, sequence=lone.sequence).digitize(alphabet)
    Path(database).stat()
    try:
        with easel.SequenceFile(database, "fasta", digital=True, alphabet=alphabet) as targets:
            (result,) = hmmer.jackhmmer(
                [digital], targets, max_iterations=rounds, cpus=threads or 0, E=evalue, incE=evalue, incdomE=evalue
            )
    except (ValueError, EOFError) as error:
        raise InputError(f"{database}: not a FASTA file of proteins ({error})") from error
    result.msa.write(stockholm := io.BytesIO(), "pfam")
    return replace(read_alignment(stockholm.getvalue(), query=_QUERY), name=lone.name)
