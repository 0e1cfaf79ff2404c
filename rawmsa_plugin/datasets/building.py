"""Build a dataset from alignments and structures."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rawmsa_hooks import InputError
from rawmsa_plugin._util.messages import describe
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.labelling import find_structure, label_chain
from rawmsa_plugin.datasets.parquet import read_chains, write_chains
from rawmsa_plugin.datasets.relatives import chain_key, sequence_clusters
from rawmsa_plugin.datasets.splitting import deal


class _Kin(NamedTuple):
    cluster: str
    superfamilies: tuple[str, ...]


def label_all(
    alignments: Iterable[tuple[str, Path]],
    structures: Mapping[str, Path],
    max_rows: int,
    skip: Callable[[str, str], None],
) -> Iterator[Chain]:
    """Yield each named alignment's labelled chain, or call `skip` with its name and the reason."""
    for name, path in alignments:
        try:
            yield label_chain(name, path, *find_structure(name, structures), max_rows)
        except (InputError, OSError) as error:
            skip(name, describe(error))


def build_dataset(
    chains: Iterable[Chain],
    path: Path,
    superfamilies: Mapping[str, tuple[str, ...]],
    shares: Mapping[str, float],
    seed: int,
) -> Counter[str]:
    """Cluster, split and write the chains, and return each split's size. Alignments wait on disk, not in memory."""
    with tempfile.TemporaryDirectory() as folder:
        write_chains(chains, unsplit := Path(folder) / "unsplit.parquet")
        sequences = {chain.id: chain.alignment.sequence for chain in read_chains([unsplit])}
        if not sequences:
            raise InputError("no chain could be labelled")
        if superfamilies and not any(superfamilies.get(chain_key(name)) for name in sequences):
            raise InputError(f"the table of superfamilies names none of the chains, such as {next(iter(sequences))!r}")
        clusters = sequence_clusters(sequences)
        kin = [_Kin(clusters[name], superfamilies.get(chain_key(name), ())) for name in sequences]
        splits = deal(kin, shares, seed)
        rows = zip(read_chains([unsplit]), kin, splits, strict=True)
        write_chains((replace(chain, split=split, **each._asdict()) for chain, each, split in rows), path)
    return Counter(splits)
