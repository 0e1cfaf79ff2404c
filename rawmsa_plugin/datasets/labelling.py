"""Label an alignment's query from its structure."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.msa.reading import read_alignment
from rawmsa_plugin.structures.files import read_structure
from rawmsa_plugin.structures.measuring import backbone_of, has_side_chains, measure

_LEAST_OBSERVED = 20


def find_structure(name: str, structures: Mapping[str, Path]) -> tuple[Path, str | None]:
    """For an alignment named ``1abc_A``, return the structure of that name, or else ``1abc`` and its chain ``A``.

    The keys of `structures` are in lower case.
    """
    entry, _, chain = name.rpartition("_")
    for key, label in ((name, None), (entry, chain), (f"pdb{name}", None), (f"pdb{entry}", chain)):
        if key.lower() in structures:
            return structures[key.lower()], label
    raise InputError(f"no structure is named {name!r}" + f" or {entry!r}" * bool(entry))


def label_chain(name: str, alignment_path: Path, structure_path: Path, chain: str | None, max_rows: int) -> Chain:
    """Return the chain, labelled from the structure's first model and not yet in a split."""
    alignment = read_alignment(alignment_path)
    structure = read_structure(structure_path, alignment.sequence, chain)
    coordinates, sites = structure.models.coord[:1], structure.sites
    states, areas = measure(coordinates, sites, alignment.length)
    labelled = Chain(
        id=name,
        split="",
        cluster=name,
        superfamilies=(),
        alignment=replace(alignment, letters=alignment.letters[:max_rows]),
        ss8="".join(states[0]),
        asa=areas[0],
        backbone=backbone_of(coordinates[0], sites, alignment.length),
    )
    if (count := labelled.observed.sum()) < _LEAST_OBSERVED:
        raise InputError(f"{structure_path}: only {count} residues have N, CA and C; {_LEAST_OBSERVED} are needed")
    if not has_side_chains(sites):
        raise InputError(f"{structure_path}: most side chains are missing, so its areas would be wrong")
    return labelled
