"""Build an alignment from a sequence and a local FASTA database, with pyhmmer's jackhmmer."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin._util.extras import require
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.msa.reading import Source, read_alignment, read_sequence

DATABASE_VARIABLE = "RAWMSA_DATABASE"
_QUERY = "rawmsa_query"  # a name that no hit has


def search(
    query: Source, database: PathLike, *, rounds: int = 3, evalue: float = 1e-3, threads: int | None = None
) -> Alignment:
    """Return the query's alignment after `rounds` of search. It needs the extra ``search``, and sends nothing.

    Parameters
    ----------
    query
        One sequence, or a FASTA file of one.
    database
        A FASTA file of proteins.
    rounds, evalue, threads
        jackhmmer's number of iterations, its threshold for inclusion, and the cores to use.

    Examples
    --------
    >>> search("examples/data/csde.fasta", "tests/reading/programs/sequences.fasta").depth > 5
    True
    """
    require("pyhmmer")
    from pyhmmer import easel, hmmer

    if not evalue > 0:
        raise InputError(f"the E-value must be above 0, not {evalue}")
    lone = read_sequence(query)
    alphabet: Any = easel.Alphabet.amino()
    digital = easel.TextSequence(name=_QUERY, sequence=lone.sequence).digitize(alphabet)
    Path(database).stat()
    result: Any
    try:
        with easel.SequenceFile(database, "fasta", digital=True, alphabet=alphabet) as targets:
            (result,) = hmmer.jackhmmer(
                [digital], targets, max_iterations=rounds, cpus=threads or 0, E=evalue, incE=evalue, incdomE=evalue
            )
    except (ValueError, EOFError) as error:
        raise InputError(f"{database}: not a FASTA file of proteins ({error})") from error
    stockholm = io.BytesIO()
    result.msa.write(stockholm, "pfam")
    return replace(read_alignment(stockholm.getvalue(), query=_QUERY), name=lone.name)
