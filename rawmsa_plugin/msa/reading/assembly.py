"""Turn a parsed table into a target: a single chain, or the chains of a ColabFold complex."""

import re

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.target import UNPAIRED
from rawmsa_plugin.msa.reading.annotations import is_named_consensus
from rawmsa_plugin.msa.reading.insertions import cut_a3m
from rawmsa_plugin.msa.reading.letters import name_of
from rawmsa_plugin.msa.reading.query import Wanted
from rawmsa_plugin.msa.reading.table import Table

_COLABFOLD_HEADER = re.compile(rb"\s*#\s*(\d+(?:,\d+)*)[ \t]+(\d+(?:,\d+)*)[ \t]*\n")
_COMPLEX_TITLE = re.compile(rb"101\s+102(\s+1\d\d)*")
_EMPTY_NAME = re.compile(r"\d+|(?i:query)|(row|line)_\d+")


def is_complex(head: bytes) -> bool:
    """Whether a file starts with ColabFold's header for several chains."""
    header = _COLABFOLD_HEADER.match(head)
    return header is not None and b"," in header[1]


def assemble(table: Table, head: bytes, wanted: Wanted, file_name: str | None) -> Target:
    """`head` is the start of the file. `file_name` stands in for a query's name that says nothing, such as ``101``."""
    header = _COLABFOLD_HEADER.match(head)
    lengths, copies = ([int(number) for number in part.split(b",")] for part in header.groups()) if header else ([], [])
    if len(lengths) != len(copies) or 0 in copies:
        raise InputError(
            f"line 1: the header needs a number of copies, of 1 or more, for each of its {len(lengths)} chains"
        )
    name = name_of(table.title).decode(errors="replace")
    if file_name and _EMPTY_NAME.fullmatch(name):
        name = file_name
    if len(lengths) > 1:
        return _split_complex(table, lengths, copies, file_name or "complex", wanted)
    if _COMPLEX_TITLE.fullmatch(table.title):
        raise InputError(
            "the first row joins the chains of a complex, but ColabFold's first line with their lengths is missing; "
            "put it back, as in '#120,85<TAB>1,1'"
        )
    return Target(chains=(_single_chain(table, name, wanted),), copies=tuple(copies))


def _single_chain(table: Table, name: str, wanted: Wanted) -> Alignment:
    query = np.frombuffer(table.query, np.uint8)
    hits = [row for row in range(len(table.rows)) if row * table.stride != table.query_row]
    letters = np.vstack([query, table.rows[hits]])
    if GAP in query:
        letters = letters.compress(query != GAP, 1)
    if wanted.sequence is not None:  # with the user's own rare letters
        letters[0] = np.frombuffer(wanted.sequence, np.uint8)
    return Alignment(
        letters=letters,
        name=name,
        query_row=table.query_row,
        rows_dropped=table.count - len(letters),
        cautions=_cautions(name, bool(wanted)),
        titles=(table.title, *(table.titles[row] for row in hits)),
        a3m_rows=(letters[0].tobytes(), *(table.a3m_rows[row] for row in hits)),
    )


def _cautions(name: str, chosen: bool) -> tuple[str, ...]:
    cautions = []
    stretch = re.fullmatch(r".+/(\d+)-\d+", name)
    if not chosen and (stretch or is_named_consensus(name.encode())):
        cautions.append(f"the first row, {name!r}, was taken as the query; name another with --query")
    if stretch and int(stretch[1]) > 1:
        cautions.append(f"residue 1 of the results is residue {stretch[1]} of {name!r}")
    return tuple(cautions)


def _split_complex(table: Table, lengths: list[int], copies: list[int], name: str, wanted: Wanted) -> Target:
    if sum(lengths) != table.rows.shape[1] or 0 in lengths:
        raise InputError(
            f"line 1: the chains of the header add up to {sum(lengths)}, but rows have {table.rows.shape[1]} columns"
        )
    if wanted and table.query_row > 0:
        raise InputError("the query of a complex is its first row, so no other can be chosen")
    present = np.stack([(table.rows[:, span] != GAP).any(1) for span in chain_spans(lengths)], 1)  # rows x chains
    chains = tuple(_chain_of(table, lengths, chain, present, name) for chain in range(len(lengths)))
    own_rows = np.where(present, present.cumsum(0) - 1, UNPAIRED)
    is_paired = (present.sum(1) >= 2) & (own_rows > 0).any(1)
    return Target(chains=chains, pairing=own_rows[is_paired], copies=tuple(copies), name=name)


def _chain_of(table: Table, lengths: list[int], chain: int, present: NDArray[np.bool_], name: str) -> Alignment:
    span, rows = chain_spans(lengths)[chain], np.flatnonzero(present[:, chain]).tolist()
    if not rows or GAP in table.rows[rows[0], span] or (rows[0] and table.stride > 1):
        raise InputError(f"line 1: the query of chain {chain + 1} of this complex was not found")
    titles = []
    for row in rows:  # a paired row's title joins those of its chains with tabs
        parts = table.titles[row].split(b"\t")
        is_joined = present[row].all() and len(parts) == len(lengths)
        titles.append(parts[chain] if is_joined else table.titles[row])
    return Alignment(
        letters=table.rows[rows, span],
        name=f"{name}.chain{chain + 1}",
        query_row=rows[0],
        rows_dropped=len(rows) * (table.stride - 1),
        titles=tuple(titles),
        a3m_rows=tuple(cut_a3m([table.a3m_rows[row] for row in rows], span.start, span.stop)),
    )
