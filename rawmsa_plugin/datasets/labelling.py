"""Label an alignment's query from its structure, and from measured disorder and topology."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rawmsa_hooks import Alignment, InputError
from rawmsa_plugin._util.streams import stem
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.msa.reading import read_alignment
from rawmsa_plugin.structures.measuring import backbone_of, has_side_chains, measure
from rawmsa_plugin.structures.reading import read_structure

_LEAST_OBSERVED = 20


@dataclass(frozen=True)
class Labeller:
    """Labels the query of an alignment file with all that is known of it.

    Attributes
    ----------
    structures
        Files by their names in lower case. The alignment ``1abc_A`` goes with ``1abc_a``, or chain A of ``1abc``.
    annotations
        For ``disorder`` and ``topology``, states by sequence.
    """

    structures: Mapping[str, Path]
    annotations: Mapping[str, Mapping[str, str]]
    max_rows: int

    def __call__(self, path: Path) -> Chain:
        name, whole = stem(path), read_alignment(path)
        alignment = replace(whole, letters=whole.letters[: self.max_rows])
        known: dict[str, Any] = {
            kind: states[alignment.sequence]
            for kind, states in self.annotations.items()
            if alignment.sequence in states
        }
        entry, _, chain = name.rpartition("_")
        for key, label in ((name, None), (entry, chain), (f"pdb{name}", None), (f"pdb{entry}", chain)):
            if key.lower() in self.structures:
                return replace(label_chain(name, alignment, self.structures[key.lower()], label), **known)
        if known:
            return replace(Chain.without_structure(name, alignment), **known)
        if self.annotations:
            raise InputError("no labelled record has the query's sequence, and no structure has its name")
        raise InputError(f"no structure is named {name!r}" + (f" or {entry!r}" if entry else ""))


def label_chain(name: str, alignment: Alignment, structure_path: Path, chain: str | None = None) -> Chain:
    """Return the chain, labelled from the structure's first model and not yet in a split."""
    structure = read_structure(structure_path, alignment.sequence, chain)
    states, areas = measure(structure, alignment.length)
    backbone = backbone_of(structure, alignment.length)
    labelled = replace(Chain.without_structure(name, alignment), ss8=states, asa=areas, backbone=backbone)
    count = labelled.observed.sum()
    if count < _LEAST_OBSERVED:
        raise InputError(f"{structure_path}: only {count} residues have N, CA and C; {_LEAST_OBSERVED} are needed")
    if not has_side_chains(structure.placed_sites()):
        raise InputError(f"{structure_path}: most side chains are missing, so its areas would be wrong")
    return labelled
