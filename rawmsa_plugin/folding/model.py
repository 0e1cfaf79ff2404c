"""Fold a prediction, say how sure each residue is, and write the model."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import biotite.structure as struc
import numpy as np
from biotite.structure.io import pdb, pdbx

from rawmsa_hooks import Host, InputError, Prediction, Selection
from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.folding.confidence import interface_confidence, residue_confidence
from rawmsa_plugin.folding.frames import ATOMS
from rawmsa_plugin.folding.minimising import fold_restraints
from rawmsa_plugin.folding.trust import trusted
from rawmsa_plugin.measurements.gathering import Given, gather_known
from rawmsa_plugin.restraints.coarsening import on_atoms
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.structures.sites import NAME_OF

_WRITTEN = ("N", "CA", "C", "O", "CB")


def fold(
    prediction: Prediction,
    *,
    restraints: Given = None,
    selection: Selection | None = None,
    device: str | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> struc.AtomArray:
    """Fold a prediction into a backbone model with CB. The chains of a complex are A, B and so on, one copy of each.

    Parameters
    ----------
    prediction
        It needs contacts, and folds best with their distributions and with torsions.
    restraints
        Files of known distances, or `Restraints`, beside those that steered the prediction. They do far more there.
    selection
        Which pairs count. By default all do, neighbours included.
    device
        ``cpu``, ``cuda`` or ``cuda:N``. By default CUDA if present, else the CPU.
    provider, host
        The restraint provider, and a host with providers of your own registered.

    Returns
    -------
    biotite.structure.AtomArray
        With confidence from 0 to 100 in ``b_factor``.

    Examples
    --------
    >>> model = fold(predict("TAYIAKQRQISFVKSHFSRQ"))
    >>> model.atom_name[:5].tolist()
    ['N', 'CA', 'C', 'O', 'CB']
    """
    prediction.require_contacts()
    sequence = prediction.sequence
    later = gather_known(restraints, None, sequence, prediction.chain_lengths)
    weighed = replace(prediction, known=trusted(prediction, later))
    wished = (host or default_host()).restraints(weighed, selection or Selection(min_separation=1), provider)
    used = on_atoms(wished, frozenset(ATOMS))
    coordinates = fold_restraints(used, device)
    places = [
        (i, name)
        for i, letter in enumerate(sequence)
        for name in _WRITTEN
        if name != "CB" or contact_atom(sequence, i).name == "CB"
    ]
    residues, names = map(np.array, zip(*places, strict=True))
    model = struc.AtomArray(len(places))
    model.coord = coordinates[residues, [ATOMS.index(name) for name in names]]
    numbering = prediction.numbering()
    model.chain_id[:], model.res_id[:], model.atom_name[:] = (
        numbering["chain"][residues],
        numbering["position"][residues],
        names,
    )
    model.res_name[:] = [NAME_OF.get(sequence[residue], "UNK") for residue in residues]
    model.element[:] = [name[0] for name in names]
    confidence = 100 * residue_confidence(prediction, used, contact_points(model))
    model.set_annotation("b_factor", confidence[residues].round(1))
    model.set_annotation("occupancy", np.ones(len(places)))
    return model


def contact_points(model: struc.AtomArray) -> Floats:
    """Each residue's CB, or its CA if it has none."""
    points, is_cb = model.coord[model.atom_name == "CA"], model.atom_name == "CB"
    points[struc.get_residue_positions(model, np.flatnonzero(is_cb))] = model.coord[is_cb]
    return points


def interfaces_of(model: struc.AtomArray, prediction: Prediction) -> dict[str, float]:
    """The confidence, from 0 to 100, of each interface of a model that `fold` made, under a name such as ``A-B``."""
    confidence = interface_confidence(prediction, contact_points(model))
    return {"-".join(map(chain_letter, chains)): 100 * value for chains, value in confidence.items()}


def check_model_path(path: PathLike) -> None:
    """Refuse a name that does not say which format to write."""
    if Path(path).suffix.lower() not in (".pdb", ".cif", ".mmcif"):
        raise InputError(f"{path}: a model's name must end in .pdb or .cif")


def write_model(model: struc.AtomArray, path: PathLike, remarks: Sequence[str] = ()) -> None:
    """Write PDB or mmCIF, as the suffix says, after lines of remarks."""
    check_model_path(path)
    module, file = (pdb, pdb.PDBFile()) if Path(path).suffix.lower() == ".pdb" else (pdbx, pdbx.CIFFile())
    module.set_structure(file, model)
    text = io.StringIO()
    file.write(text)
    lines = text.getvalue().splitlines()
    if module is pdb:
        first_atom = len(lines) - len(model)
        for start in reversed(struc.get_chain_starts(model)[1:].tolist()):  # so that no program bonds two chains
            lines.insert(first_atom + start, "TER")
        lines = [*(f"REMARK 999 {remark}" for remark in remarks), *lines, "END"]
    else:
        lines = [*(f"# {remark}" for remark in remarks), *lines]
    write_whole(path, "".join(f"{line}\n" for line in lines))
