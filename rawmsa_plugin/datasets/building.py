"""Build a dataset from alignments and structures."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rawmsa_hooks import InputError
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.datasets.parquet import read_chains, write_chains
from rawmsa_plugin.datasets.relatives import chain_key, sequence_clusters
from rawmsa_plugin.datasets.splitting import assign_splits


class _Kin(NamedTuple):
    cluster: str
    superfamilies: tuple[str, ...]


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
        splits = assign_splits(kin, shares, seed)
        rows = zip(read_chains([unsplit]), kin, splits, strict=True)
        write_chains((replace(chain, split=split, **each._asdict()) for chain, each, split in rows), path)
    return Counter(splits)
