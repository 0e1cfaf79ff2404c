"""Paint a per-residue value onto a user's structure."""

from pathlib import Path

import numpy as np

from rawmsa_hooks import InputError, Prediction, Site
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.files import is_stream, write_whole
from rawmsa_plugin._util.guard import PathLike, protecting
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.export.common import chain_label, residue_label, text
from rawmsa_plugin.structures.atoms import Model


def paint(prediction: Prediction, structure: PathLike, path: PathLike, value: str, *, chain: str | None = None) -> None:
    """Write one per-residue value into a copy of a structure's B-factor column, or as a ChimeraX attribute file.

    Parameters
    ----------
    prediction
        From any providers.
    structure
        A PDB or mmCIF file, such as an AlphaFold model. The query is aligned to it, and every copy is painted.
    path
        A file of the structure's own format, in which other residues get 0; or a ``.defattr`` file.
    value
        A numeric column of `Prediction.to_dict`, such as ``disorder``, ``rsa`` or ``topology_H``.
    chain
        Paint only this chain.

    Examples
    --------
    >>> prediction = predict("examples/data/csde.a3m", only="rsa")
    >>> paint(prediction, "examples/data/5eep.pdb", "out/rsa.defattr", "rsa")
    >>> Path("out/rsa.defattr").read_text().splitlines()[0]
    'attribute: rsa'
    """
    from rawmsa_plugin.structures.b_factors import with_b_factors
    from rawmsa_plugin.structures.files import read_models, structure_suffix

    numeric = {name: column for name, column in prediction.to_dict().items() if column.dtype.kind in "fiu"}
    if value not in numeric:
        raise InputError(f"{value!r} is no per-residue number of this prediction; choose from {', '.join(numeric)}")
    values, structure, path = numeric[value], Path(structure), Path(path)
    with naming(structure):
        source_format = _format_of(structure_suffix(structure))
        if path.suffix.lower() == ".defattr":
            content = _attributes(value, values, _copies(prediction, next(read_models(structure)), chain))
        elif source_format is not None and (is_stream(path) or _format_of(path.suffix.lower()) == source_format):
            by_atom = [
                _atom_values(model, values, _copies(prediction, model, chain)) for model in read_models(structure)
            ]
            content = with_b_factors(structure, source_format == "cif", np.concatenate(by_atom).tolist())
        else:
            raise InputError(
                f"it can be painted into a PDB or mmCIF file of its own format, or a .defattr file, not {path}"
            )
    with protecting([structure]):
        write_whole(path, content)


def _format_of(suffix: str) -> str | None:
    return {".pdb": "pdb", ".ent": "pdb", ".cif": "cif", ".mmcif": "cif"}.get(suffix)


def _copies(prediction: Prediction, model: Model, label: str | None) -> list[tuple[int, Site]]:
    """Each position of the target with its residue, in every chain that is a copy of one of the target's."""
    from rawmsa_plugin.structures.mapping import map_copies
    from rawmsa_plugin.structures.sites import protein_chains

    chains, spans = protein_chains(model), chain_spans(prediction.chain_lengths)
    return [
        (span.start + residue, site)
        for span in spans
        for copy in map_copies(prediction.sequence[span], chains, label)
        for residue, site in copy.items()
    ]


def _atom_values(model: Model, values: Floats, sites: list[tuple[int, Site]]) -> Floats:
    by_residue = np.zeros(len(model.residues))
    for residue, site in sites:
        by_residue[site.position - 1] = values[residue]
    starts = [min(each.atoms.values()) for each in model.residues]  # alternate locations lie between the starts
    return by_residue.repeat(np.diff([*starts, len(model.coordinates)]))


def _attributes(name: str, values: Floats, sites: list[tuple[int, Site]]) -> str:
    lines = [f"attribute: {name}", "recipient: residues", "match mode: any"]
    for residue, site in sites:
        chain = f"/{chain_label(site)}" if site.chain else ""
        lines.append(f"\t{chain}:{residue_label(site)}\t{round(values[residue].item(), 4)}")
    return text(lines)
