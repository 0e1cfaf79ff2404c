"""Fold a prediction, say how sure each residue is, and write the model."""

import io
from pathlib import Path

import biotite.structure as struc
import numpy as np
from biotite.structure.io import pdb, pdbx
from scipy.spatial.distance import cdist

from rawmsa_hooks import Host, InputError, Prediction, Restraints, Selection
from rawmsa_hooks.scales import DISTANCE_EDGES, Floats
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.folding.frames import ATOMS
from rawmsa_plugin.folding.minimising import fold_restraints
from rawmsa_plugin.restraints.selection import contact_atom
from rawmsa_plugin.structures.sites import NAME_OF

_WRITTEN = ("N", "CA", "C", "O", "CB")
_NEAR, _TOLERANCE, _SEPARATION = 15.0, 2.0, 6


def fold(
    prediction: Prediction,
    *,
    selection: Selection | None = None,
    device: str | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> struc.AtomArray:
    """Fold a prediction into a backbone model with CB.

    Parameters
    ----------
    prediction
        It needs contacts, and folds best with their distributions and with torsions.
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
    restraints = (host or default_host()).restraints(prediction, selection or Selection(min_separation=1), provider)
    coordinates = fold_restraints(restraints, device)
    confidence, sequence = 100 * _confidence(prediction, restraints, coordinates), prediction.sequence
    places = [
        (i, name)
        for i, letter in enumerate(sequence)
        for name in _WRITTEN
        if name != "CB" or contact_atom(sequence, i).name == "CB"
    ]
    residues, names = map(np.array, zip(*places, strict=True))
    model = struc.AtomArray(len(places))
    model.coord = coordinates[residues, [ATOMS.index(name) for name in names]]
    model.chain_id[:], model.res_id[:], model.atom_name[:] = "A", residues + 1, names
    model.res_name[:] = [NAME_OF.get(sequence[residue], "UNK") for residue in residues]
    model.element[:] = [name[0] for name in names]
    model.set_annotation("b_factor", confidence[residues].round(1))
    model.set_annotation("occupancy", np.ones(len(places)))
    return model


def _confidence(prediction: Prediction, restraints: Restraints, coordinates: Floats) -> Floats:
    """For each residue, the predicted chance that its distances to the residues around it are right within 2 A.

    Without distributions, it is the weight of the restraints that it and its neighbours meet.
    """
    sequence = prediction.sequence
    points = coordinates[
        np.arange(len(sequence)), [ATOMS.index(contact_atom(sequence, i).name) for i in range(len(sequence))]
    ]
    distances = cdist(points, points)
    dist = prediction.require_contacts().dist
    if dist is None:
        met = np.zeros(len(sequence))
        for each in restraints.distances:
            pair = [each.first.residue, each.second.residue]
            met[pair] = np.maximum(met[pair], each.weight * (distances[*pair] <= each.upper + 1))
        return np.convolve(np.pad(met, 2, "edge"), np.full(5, 0.2), "valid")
    i, j = np.nonzero(np.triu(distances < _NEAR, _SEPARATION))
    close = np.abs(DISTANCE_EDGES[1:] - 0.25 - distances[i, j, None]) <= _TOLERANCE
    chance, both = np.tile((dist[i, j, 1:] * close).sum(1), 2), np.r_[i, j]
    return np.bincount(both, chance, len(sequence)) / np.maximum(np.bincount(both, minlength=len(sequence)), 4)


def check_model_path(path: PathLike) -> None:
    """Refuse a name that does not say which format to write."""
    if Path(path).suffix.lower() not in (".pdb", ".cif", ".mmcif"):
        raise InputError(f"{path}: a model's name must end in .pdb or .cif")


def write_model(model: struc.AtomArray, path: PathLike) -> None:
    """Write PDB or mmCIF, as the suffix says."""
    check_model_path(path)
    module, file = (pdb, pdb.PDBFile()) if Path(path).suffix.lower() == ".pdb" else (pdbx, pdbx.CIFFile())
    module.set_structure(file, model)
    text = io.StringIO()
    file.write(text)
    write_whole(path, text.getvalue() + "END\n" * (module is pdb))
