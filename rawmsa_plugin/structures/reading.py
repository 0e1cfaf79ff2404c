"""Find a target in each model of a user's structure or trajectory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rawmsa_hooks import InputError, Site
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import naming, uncompressed_name
from rawmsa_plugin.structures.atoms import Model
from rawmsa_plugin.structures.files import SUFFIXES, read_models, read_trajectory
from rawmsa_plugin.structures.mapping import map_target
from rawmsa_plugin.structures.periodic import make_whole
from rawmsa_plugin.structures.sites import protein_chains


@dataclass(frozen=True, eq=False)
class Structure:
    """One model or frame, with a target found in it.

    Attributes
    ----------
    coordinates
        Of all atoms in the file's order, in A. The target's chains are whole, and an unplaced atom is NaN.
    sites
        The residue that each position of the target maps to, if any does.
    chains
        The number of protein chains in the model.
    """

    coordinates: Floats
    sites: dict[int, Site]
    chains: int

    def placed_sites(self) -> dict[int, Site]:
        """The sites with only those atoms that have coordinates."""
        placed = np.isfinite(self.coordinates[:, 0])
        if placed.all():
            return self.sites
        return {
            residue: replace(site, atoms={name: atom for name, atom in site.atoms.items() if placed[atom]})
            for residue, site in self.sites.items()
        }


def read_structure(
    path: PathLike, sequence: str, chain: str | None = None, chain_lengths: Sequence[int] = ()
) -> Structure:
    """The first model of a structure file."""
    return next(read_structures(path, sequence, chain, chain_lengths))


def read_structures(
    path: PathLike,
    sequence: str,
    chain: str | None = None,
    chain_lengths: Sequence[int] = (),
    topology: PathLike | None = None,
) -> Iterator[Structure]:
    """Yield each model of a structure file, or each frame of a trajectory whose atoms `topology` names."""
    mapped: Model | None = None
    models = read_models(path)
    if topology is not None and not uncompressed_name(Path(path)).lower().endswith(SUFFIXES):
        with naming(topology):
            mapped = next(read_models(topology))
            chains = protein_chains(mapped)
            sites = map_target(sequence, chain_lengths, chains, chain)
        models = read_trajectory(path, mapped)
    spans = chain_spans(chain_lengths or [len(sequence)])
    with naming(path):
        for model in models:
            if mapped is None or model.residues != mapped.residues:
                mapped, chains = model, protein_chains(model)
                sites = map_target(sequence, chain_lengths, chains, chain)
            by_chain = [
                [site for residue, site in sites.items() if span.start <= residue < span.stop] for span in spans
            ]
            yield Structure(make_whole(model.coordinates, model.box, by_chain), sites, len(chains))


def numbered_sequences(path: PathLike, chain: str | None = None) -> list[str]:
    """The sequence of each protein chain, or of those named, with each residue at its own number and X in the gaps."""
    with naming(path):
        letters: dict[str, dict[int, str]] = {}
        for sites in protein_chains(next(read_models(path))):
            for site in sites:
                if site.number > 0 and not site.insertion:
                    letters.setdefault(site.chain or site.segment, {}).setdefault(site.number, site.letter)
        labels = list(letters) if chain is None else chain.split(",")
        if not labels or set(labels) - letters.keys():
            raise InputError(f"there is no protein chain {chain!r}" if letters else "there is no protein")
    return ["".join(letters[label].get(n, "X") for n in range(1, max(letters[label]) + 1)) for label in labels]
