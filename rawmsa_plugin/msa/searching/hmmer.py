"""jackhmmer's iterative search by pyhmmer, for many queries at once and one block of the database at a time."""

import heapq
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin.msa.searching.engines import MOST_HITS, alignment_from
from rawmsa_plugin.msa.searching.local import LocalSearch

_RESIDUES_A_BLOCK, _QUERIES_A_PASS = 10_000_000, 50
_LONGEST_TARGET = 100_000  # HMMER's own limit
_ROWS_OF_A_PROFILE = 2000


class _Hit(NamedTuple):
    """One aligned domain, with the P-values of its whole sequence and of itself."""

    pvalue: float
    own_pvalue: float
    title: str
    row: str


class Hmmer(LocalSearch):
    """Memory holds two blocks of the database, and at most twice `MOST_HITS` rows for each query of a pass."""

    def align(self, sequences: Sequence[str]) -> Iterator[Alignment]:
        for start in range(0, len(sequences), _QUERIES_A_PASS):
            group = sequences[start : start + _QUERIES_A_PASS]
            for sequence, hits in zip(group, self._iterate(group), strict=True):
                yield alignment_from(sequence, [_a3m(sequence, hits)])

    def _iterate(self, sequences: Sequence[str]) -> list[list[_Hit]]:
        """A query has converged when a round finds no sequence that the one before did not."""
        hits: list[list[_Hit]] = [[] for _ in sequences]
        active = list(range(len(sequences)))
        for _ in range(self.rounds):
            found = self._one_round([_profile(sequences[each], hits[each]) for each in active]) if active else []
            growing = []
            for query, new in zip(active, found, strict=True):
                if _names(new) - _names(hits[query]):
                    growing.append(query)
                hits[query] = new
            active = growing
        return hits

    def _one_round(self, profiles: Any) -> list[list[_Hit]]:
        """E-values count the whole database, whose size is known only at its end. Until then they are too lenient."""
        from pyhmmer import hmmer

        found: list[list[_Hit]] = [[] for _ in profiles]
        size = 0
        for block in self._blocks():
            size += len(block)
            results = hmmer.hmmsearch(
                profiles, block, cpus=self.threads, Z=size, E=self.evalue, domZ=1, domE=self.evalue
            )
            for own, profile, top in zip(found, profiles, results, strict=True):
                own.extend(_hits_of(top, profile.M))
                if len(own) > 2 * MOST_HITS:
                    own[:] = heapq.nsmallest(MOST_HITS, own)
        significant = [sorted(hit for hit in own if hit.pvalue * size <= self.evalue) for own in found]
        return [[hit for hit in own if hit.own_pvalue * len(own) <= self.evalue][:MOST_HITS] for own in significant]

    def _blocks(self) -> Iterator[Any]:
        """The next block is read while this one is searched."""
        from pyhmmer import easel

        alphabet: Any = easel.Alphabet.amino()
        try:
            with (
                easel.SequenceFile(self.database, "fasta", digital=True, alphabet=alphabet) as file,
                ThreadPoolExecutor(1) as reader,
            ):
                coming = reader.submit(file.read_block, residues=_RESIDUES_A_BLOCK)
                while block := coming.result():
                    coming = reader.submit(file.read_block, residues=_RESIDUES_A_BLOCK)
                    yield easel.DigitalSequenceBlock(alphabet, (each for each in block if len(each) <= _LONGEST_TARGET))
        except (ValueError, EOFError) as error:
            raise InputError(f"{self.database}: not a FASTA file of proteins ({error})") from error


def _hits_of(top: Any, length: int) -> Iterator[_Hit]:
    """HMMER shows insertions in lower case, as A3M does."""
    for hit in top.reported:
        for domain in hit.domains.reported:
            own = domain.alignment
            title = f"{hit.name}/{own.target_from}-{own.target_to} {hit.description or ''}"
            row = "-" * (own.hmm_from - 1) + own.target_sequence.replace("*", "X") + "-" * (length - own.hmm_to)
            yield _Hit(hit.pvalue, domain.pvalue, title.strip(), row)


def _names(hits: Sequence[_Hit]) -> set[str]:
    return {hit.title.split()[0].rpartition("/")[0] for hit in hits}


def _a3m(sequence: str, hits: Sequence[_Hit]) -> bytes:
    return "".join([f">query\n{sequence}\n", *(f">{hit.title}\n{hit.row}\n" for hit in hits)]).encode()


def _profile(sequence: str, hits: Sequence[_Hit]) -> Any:
    """The HMM of the query and an even sample of its hits, with a state for each of the query's residues."""
    from pyhmmer import easel, plan7

    alphabet: Any = easel.Alphabet.amino()
    builder, background = plan7.Builder(alphabet, architecture="hand"), plan7.Background(alphabet)
    if not hits:
        return builder.build(easel.TextSequence(name="query", sequence=sequence).digitize(alphabet), background)[0]
    rows = [sequence, *(hit.row for hit in hits[:: 1 + len(hits) // _ROWS_OF_A_PROFILE])]
    text = "".join(f">{number}\n{row.replace('O', 'X').replace('o', 'x')}\n" for number, row in enumerate(rows))
    with easel.MSAFile(io.BytesIO(text.encode()), "a2m", digital=True, alphabet=alphabet) as file:  # A2M skips any O
        alignment: Any = file.read()
    alignment.name = "query"
    return builder.build_msa(alignment, background)[0]
