"""Fold a prediction into ranked, finished models."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rawmsa_hooks import Host, InputError, Prediction, Selection
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.devices import choose_device, isolated
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.folding.confidence import aligned_error, interface_confidence
from rawmsa_plugin.folding.finishing import finish
from rawmsa_plugin.folding.frames import CA, CB, C, N, O
from rawmsa_plugin.folding.minimising import BackboneFolder
from rawmsa_plugin.folding.models import FoldedModel
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.options import MAX_LENGTH, FoldOptions, contacts_checksum
from rawmsa_plugin.folding.refining import Refinement
from rawmsa_plugin.folding.relaxing import relaxed
from rawmsa_plugin.folding.trust import trusted
from rawmsa_plugin.measurements.gathering import Given, gather_known

if TYPE_CHECKING:
    import biotite.structure

_C_OXT = 1.25  # A


def fold(
    prediction: Prediction,
    *,
    backbone: bool = False,
    relax: bool = False,
    restraints: Given = None,
    selection: Selection | None = None,
    device: str | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> "biotite.structure.AtomArray":
    """Fold a prediction into a model of all heavy atoms. The chains of a complex are A, B and so on, one copy of each.

    Parameters
    ----------
    prediction
        It needs contacts, and folds best with their distributions and with torsions.
    backbone
        Give only N, CA, C, O and CB.
    relax
        Lower the model's energy in the AMBER force field. This needs the extra ``openmm``.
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
        With the predicted lDDT, from 0 to 100, in ``b_factor``.

    Examples
    --------
    >>> model = fold(predict("TAYIAKQRQISFVKSHFSRQ"))
    >>> model.atom_name[:7].tolist()
    ['N', 'CA', 'C', 'O', 'CB', 'OG1', 'CG2']
    """
    options = FoldOptions(backbone=backbone, relax=relax, selection=selection, provider=provider)
    return fold_with(options, prediction, restraints, device, host)[0].atom_array()


def fold_ensemble(
    prediction: Prediction,
    models: int,
    *,
    backbone: bool = False,
    relax: bool = False,
    restraints: Given = None,
    selection: Selection | None = None,
    device: str | None = None,
    provider: str = "restraints",
    host: Host | None = None,
) -> list[FoldedModel]:
    """Fold a prediction from several starts, and return the models superimposed, the most confident first.

    Parameters
    ----------
    prediction, backbone, relax, restraints, selection, device, provider, host
        As for `fold`.
    models
        How many models to return.

    Returns
    -------
    list of FoldedModel
        `write_models` writes them to a file.

    Examples
    --------
    >>> first, second = fold_ensemble(predict("TAYIAKQRQISFVKSHFSRQ"), 2)
    >>> bool(first.confidence.mean() >= second.confidence.mean())
    True
    """
    options = FoldOptions(models=models, backbone=backbone, relax=relax, selection=selection, provider=provider)
    return fold_with(options, prediction, restraints, device, host)


def fold_with(
    options: FoldOptions, prediction: Prediction, known: Given, device: str | None, host: Host | None = None
) -> list[FoldedModel]:
    """Fold each start's backbone, rank them by their predicted lDDT, and finish each."""
    prediction.require_contacts()
    if not 2 <= len(prediction.sequence) <= MAX_LENGTH:
        raise InputError(f"folding takes 2 to {MAX_LENGTH:,} residues, not {len(prediction.sequence):,}")
    later = gather_known(known, None, prediction.sequence, prediction.chain_lengths)
    weighed, selection = (
        replace(prediction, known=trusted(prediction, later)),
        options.selection or Selection(min_separation=1),
    )
    restraints = (host or default_host()).restraints(weighed, selection, options.provider)
    chosen = choose_device(device)
    models: list[FoldedModel] = []
    with isolated(chosen, gradients=True):
        folder = BackboneFolder(restraints, chosen)
        folded = [folder.fold(start) for start in range(options.models)]
        judged = sorted(((each, Refinement.of(each, prediction)) for each in folded), key=lambda x: -x[1].lddt.mean())
        for start, refinement in judged:
            molecule, atoms = finish(start, refinement, prediction, restraints, side_chains=not options.backbone)
            centred = (atoms - atoms[:, CA].mean(0)).cpu().numpy()
            errors = None if models else aligned_error(centred, prediction, refinement)
            model = _model_of(molecule, centred, prediction, refinement, errors)
            models.append(relaxed(model, chosen) if options.relax else model)
    return [models[0], *(each.laid_onto(models[0]) for each in models[1:])]


def _model_of(
    molecule: Molecule, atoms: Floats, prediction: Prediction, refinement: Refinement, errors: Floats | None
) -> FoldedModel:
    """Put the atoms in the PDB's order. With side chains, each chain ends in a carboxyl group."""
    order = [N, CA, C, O, CB, *range(O + 1, molecule.slots)]
    outward = np.add(*(_unit(atoms[:, C] - atoms[:, slot]) for slot in (CA, O)))
    terminal = np.where(np.isin(np.arange(len(molecule)), molecule.bonded) | (not molecule.has_side_chains), "", "OXT")
    names = np.column_stack([molecule.names[:, order], terminal])
    coordinates = np.concatenate([atoms[:, order], (atoms[:, C] + _C_OXT * _unit(outward))[:, None]], 1)
    return FoldedModel(
        target=Prediction(name=prediction.name, sequence=prediction.sequence, chain_lengths=prediction.chain_lengths),
        source=contacts_checksum(prediction),
        residues=np.nonzero(names != "")[0],
        names=names[names != ""],
        coordinates=coordinates[names != ""],
        confidence=100 * refinement.lddt,
        aligned_error=errors,
        interfaces=interface_confidence(atoms, prediction),
    )


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
