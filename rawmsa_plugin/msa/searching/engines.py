"""What every search engine offers, and the one way from queries to their targets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from rawmsa_hooks import Alignment, InputError, RawMsaError, Target
from rawmsa_plugin.msa.merging import merged
from rawmsa_plugin.msa.queries import Query
from rawmsa_plugin.msa.reading import read_alignment

MOST_HITS = 10_000
"""Of a local search, for each query. The networks read at most a fifth as many."""


class Engine(Protocol):
    """A source of alignments."""

    @property
    def fingerprint(self) -> str:
        """A text that changes when the results may."""

    def align(self, sequences: Sequence[str]) -> Iterator[Alignment | RawMsaError]:
        """Yield each sequence's alignment in turn, or what kept it from having one."""

    def pair(self, chains: Sequence[Alignment]) -> Target:
        """The complex of two or more chains that this engine has aligned."""


class NoSearch:
    """Each sequence is its own alignment."""

    fingerprint = "no search"

    def align(self, sequences: Sequence[str]) -> Iterator[Alignment]:
        return (Alignment.from_rows([each]) for each in sequences)

    def pair(self, chains: Sequence[Alignment]) -> Target:
        return Target(chains=tuple(chains))


def find_targets(queries: Sequence[Query], engine: Engine) -> Iterator[Target | RawMsaError]:
    """Yield each query's target in turn. A chain that several queries share is searched once."""
    uses = Counter(chain for query in queries for chain in query.chains)
    arriving = zip(list(uses), engine.align(list(uses)), strict=True)
    found: dict[str, Alignment | RawMsaError] = {}
    for query in queries:
        while not found.keys() >= set(query.chains):
            found.update([next(arriving)])
        results = [found[chain] for chain in query.chains]
        uses.subtract(query.chains)
        found = {chain: result for chain, result in found.items() if uses[chain]}
        yield _target(query, results, engine)


def _target(query: Query, results: Sequence[Alignment | RawMsaError], engine: Engine) -> Target | RawMsaError:
    chains = []
    for each in results:
        if isinstance(each, RawMsaError):
            return each
        chains.append(replace(each, name=query.name, titles=(query.name.encode(), *each.titles[1:])))
    try:
        target = engine.pair(chains) if len(chains) > 1 else Target(chains=tuple(chains))
    except RawMsaError as error:
        return error
    return replace(target, copies=query.copies, name=query.name)


def alignment_from(sequence: str, texts: Sequence[bytes]) -> Alignment:
    """Merge A3M texts that each start with this sequence, and refuse any that does not."""
    alignments = [read_alignment(text, sequence=sequence, format="a3m") for text in texts]
    if any(each.query_row for each in alignments):
        raise InputError("the alignment is that of another query")
    return merged(alignments)
