"""The chains of a target as folding models take them: entities with copies, and alignments that keep the pairing."""

from typing import NamedTuple

from numpy import base_repr

from rawmsa_hooks import ExportRequest, Prediction, Target
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_hooks.target import UNPAIRED
from rawmsa_plugin.msa.a3m import a3m_records


class Entity(NamedTuple):
    """A sequence and the letters of its copies. Restraints are on the first copy."""

    sequence: str
    letters: list[str]


class KeyedRow(NamedTuple):
    """A row in A3M form, and its line of the pairing, from 1; None if it is unpaired, as the query is."""

    title: str
    letters: str
    key: int | None


def entities(prediction: Prediction) -> list[Entity]:
    """The different chains are A, B and so on, and further copies take the letters after those."""
    found, next_letter = [], len(prediction.chain_lengths)
    for chain, (span, copies) in enumerate(zip(chain_spans(prediction.chain_lengths), prediction.copies, strict=True)):
        places = [chain, *range(next_letter, next_letter + copies - 1)]
        found.append(Entity(prediction.sequence[span], [chain_letter(place) for place in places]))
        next_letter += copies - 1
    return found


def keyed_rows(target: Target, chain: int) -> list[KeyedRow]:
    """One chain's query, then its paired rows in the order of the pairing, and then the others."""
    records = list(a3m_records(target.chains[chain]))
    paired = [(key, row) for key, row in enumerate(target.pairing[:, chain].tolist(), 1) if row != UNPAIRED]
    taken = {0, *(row for _, row in paired)}
    others = [(None, row) for row in range(len(records)) if row not in taken]
    return [KeyedRow(records[row][0], records[row][1], key) for key, row in [(None, 0), *paired, *others]]


def species_a3m(target: Target, chain: int) -> str:
    """The paired rows under UniProt-style names, whose species are the keys. AlphaFold 3 and Protenix pair by those."""
    query, *hits = keyed_rows(target, chain)
    records = [f">query\n{query.letters}\n"]
    for row in hits:
        if row.key is not None:
            species = "K" + base_repr(row.key, 36).rjust(4, "0")
            records.append(f">tr|P{species}|P{species}_{species}\n{row.letters}\n")
    return "".join(records)


def writes_alignments(request: ExportRequest) -> bool:
    """Whether there are alignments, and a place for their files."""
    return request.stem is not None and (request.target or request.alignment) is not None
