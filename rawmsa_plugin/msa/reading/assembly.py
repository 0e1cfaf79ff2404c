"""Turn a parsed table into alignments: one for a single chain, and one a chain for a ColabFold complex."""

import re
from itertools import accumulate, pairwise

import numpy as np

from rawmsa_hooks import Alignment, InputError
from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.msa.reading.table import Table

_COLABFOLD_HEADER = re.compile(rb"\s*#\s*(\d+(?:,\d+)+)\s+\d+(?:,\d+)+\s")


def assemble(table: Table, head: bytes, chosen: bool) -> list[Alignment]:
    """`head` is the start of the file, and `chosen` whether the user named the query."""
    if header := _COLABFOLD_HEADER.match(head):
        return _split_complex(table, [int(length) for length in header[1].split(b",")])
    query = np.frombuffer(table.query, np.uint8)
    others = (
        np.delete(table.rows, table.query_row // table.stride, 0) if table.query_row % table.stride == 0 else table.rows
    )
    letters = np.vstack([query, others])
    name = table.name.decode(errors="replace")
    alignment = Alignment(
        letters=letters.compress(query != GAP, 1) if GAP in query else letters,
        name=name,
        query_row=table.query_row,
        rows_dropped=table.count - len(letters),
        cautions=_cautions(name, chosen),
    )
    return [alignment]


def _cautions(name: str, chosen: bool) -> tuple[str, ...]:
    cautions = []
    if stretch := re.fullmatch(r".+/(\d+)-\d+", name):
        if not chosen:
            cautions.append(f"the first row, {name!r}, was taken as the query; name another with --query")
        if int(stretch[1]) > 1:
            cautions.append(f"residue 1 of the results is residue {stretch[1]} of {name!r}")
    return tuple(cautions)


def _split_complex(table: Table, lengths: list[int]) -> list[Alignment]:
    if sum(lengths) != table.rows.shape[1] or 0 in lengths:
        raise InputError(
            f"line 1: the chains of the header add up to {sum(lengths)}, but rows have {table.rows.shape[1]} columns"
        )
    alignments = []
    for number, (start, stop) in enumerate(pairwise([0, *accumulate(lengths)]), 1):
        rows = table.rows[:, start:stop]
        present = np.flatnonzero((rows != GAP).any(1))
        if not len(present) or GAP in rows[present[0]] or (present[0] and table.stride > 1):
            raise InputError(f"line 1: the query of chain {number} of this complex was not found")
        dropped = len(present) * (table.stride - 1)
        alignments.append(
            Alignment(letters=rows[present], name=f"chain_{number}", query_row=int(present[0]), rows_dropped=dropped)
        )
    return alignments
