"""Write folded models as PDB or ModelCIF, and their expected errors as the AlphaFold database does."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import gemmi
import msgspec
import numpy as np

from rawmsa_hooks import InputError
from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.files import is_stream, write_together
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.folding.modelcif import modelcif_text
from rawmsa_plugin.folding.models import FoldedModel
from rawmsa_plugin.folding.options import check_model_path, errors_path
from rawmsa_plugin.networks.graphs.refiner import MOST_ALIGNED_ERROR

_MOST_PDB_CHAINS, _LONGEST_TITLE = 26, 50


def write_models(models: Sequence[FoldedModel], path: PathLike) -> list[Path]:
    """Write an ensemble as one PDB or mmCIF file, and the first model's expected errors as NAME.pae.json beside it.

    Parameters
    ----------
    models
        From `fold_ensemble`.
    path
        It ends in ``.pdb`` or ``.cif``.

    Returns
    -------
    list of Path
        The files that were written.

    Examples
    --------
    >>> models = fold_ensemble(predict("TAYIAKQRQISFVKSHFSRQ"), 1)
    >>> [each.name for each in write_models(models, "out/peptide.cif")]
    ['peptide.cif', 'peptide.pae.json']
    """
    path = Path(path)
    check_model_path(path)
    structure = _structure(models)
    is_pdb = path.suffix.lower() == ".pdb"
    contents: dict[Path, str | bytes] = {
        path: _pdb_text(structure, models) if is_pdb else modelcif_text(structure, models)
    }
    if models[0].aligned_error is not None and not is_stream(path):
        contents[errors_path(path)] = _errors_json(models[0].aligned_error)
    write_together(contents)
    return list(contents)


def _errors_json(errors: Floats) -> bytes:
    rows = [
        msgspec.Raw(msgspec.json.encode(row.tolist()))
        for row in errors.round().clip(max=int(MOST_ALIGNED_ERROR)).astype(np.uint8)
    ]
    return msgspec.json.encode([{"predicted_aligned_error": rows, "max_predicted_aligned_error": MOST_ALIGNED_ERROR}])


def _structure(models: Sequence[FoldedModel]) -> gemmi.Structure:
    """Each chain is an entity of its own. Disulfides are those of the first model."""
    structure, first = gemmi.Structure(), models[0]
    structure.name = re.sub(r"[^\w.-]", "_", first.target.name, flags=re.ASCII)[:_LONGEST_TITLE] or "model"
    structure.spacegroup_hm = "P 1"
    for number, model in enumerate(models, 1):
        structure.add_model(_gemmi_model(model, number))
    for chain, span in enumerate(chain_spans(first.target.chain_lengths)):
        entity = gemmi.Entity(str(chain + 1))
        entity.entity_type, entity.polymer_type = gemmi.EntityType.Polymer, gemmi.PolymerType.PeptideL
        entity.subchains, entity.full_sequence = [chain_letter(chain)], first.residue_names[span]
        structure.entities.append(entity)
    numbering = first.target.numbering()
    for number, pair in enumerate(first.disulfides, 1):
        bridge = gemmi.Connection()
        bridge.name, bridge.type, bridge.asu = f"disulf{number}", gemmi.ConnectionType.Disulf, gemmi.Asu.Same
        bridge.partner1, bridge.partner2 = (
            gemmi.AtomAddress(numbering["chain"][each], gemmi.SeqId(int(numbering["position"][each]), " "), "CYS", "SG")
            for each in pair
        )
        structure.connections.append(bridge)
    return structure


def _gemmi_model(model: FoldedModel, number: int) -> gemmi.Model:
    built, numbering, names = gemmi.Model(number), model.target.numbering(), model.residue_names
    starts = np.searchsorted(model.residues, np.arange(len(names) + 1)).tolist()
    atom_names, positions = model.names.tolist(), model.coordinates.astype(float).round(3).tolist()
    for place, span in enumerate(chain_spans(model.target.chain_lengths)):
        chain = built.add_chain(gemmi.Chain(chain_letter(place)))
        for own in range(span.start, span.stop):
            residue, position = gemmi.Residue(), int(numbering["position"][own])
            residue.name, residue.seqid, residue.label_seq = names[own], gemmi.SeqId(position, " "), position
            residue.subchain, residue.entity_id = chain.name, str(place + 1)
            residue.entity_type, residue.het_flag = gemmi.EntityType.Polymer, "A"
            for index in range(starts[own], starts[own + 1]):
                atom = gemmi.Atom()
                atom.name, atom.element = atom_names[index], gemmi.Element(atom_names[index][0])
                atom.pos, atom.b_iso = gemmi.Position(*positions[index]), round(float(model.confidence[own]), 2)
                residue.add_atom(atom)
            chain.add_residue(residue)
    return built


def _pdb_text(structure: gemmi.Structure, models: Sequence[FoldedModel]) -> str:
    """DSSP needs HEADER, SEQRES and CRYST1. A cell of 1 A says that there is none."""
    if len(structure[0]) > _MOST_PDB_CHAINS:
        raise InputError(f"a PDB file holds {_MOST_PDB_CHAINS} chains at most; write a .cif")
    remarks = [
        f"folded by rawmsa {version('rawmsa-plugin')} from {models[0].source}",
        "the B-factor is the predicted lDDT",
    ]
    remarks += [
        f"model {number} has confidence {each.confidence.mean():.0f} of 100" for number, each in enumerate(models, 1)
    ]
    remarks += [f"interface {name} has confidence {value:.0f} of 100" for name, value in models[0].interfaces.items()]
    head = ["HEADER    PREDICTED MODEL", f"TITLE     {structure.name}", "EXPDTA    THEORETICAL MODEL"]
    head += [f"NUMMDL    {len(models)}"] * (len(models) > 1)
    head += [f"REMARK 999 {remark}" for remark in remarks]
    body = re.sub(r"^NUMMDL.*\n", "", structure.make_pdb_string())  # it belongs before the remarks
    return "".join(f"{line:80}\n" for line in head) + body
