"""The categories that make an mmCIF file a ModelCIF (Vallat et al., 2023), and that DSSP needs to find its residues."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import gemmi

from rawmsa_hooks.chains import chain_letter, chain_spans
from rawmsa_plugin.folding.models import FoldedModel

_DICTIONARY = {
    "dict_name": "mmcif_ma.dic",
    "dict_version": "1.4.5",
    "dict_location": "https://raw.githubusercontent.com/ihmwg/ModelCIF/master/dist/mmcif_ma.dic",
}
_LINE = 80
_ORIGIN = "designed"  # the dictionary's only value for a sequence that is given without a database entry
Rows = list[dict[str, Any]]


def modelcif_text(structure: gemmi.Structure, models: Sequence[FoldedModel]) -> str:
    """The whole file, for a structure that holds these models."""
    document = gemmi.cif.Document()
    block = document.add_new_block(structure.name)
    categories = (
        _of_entry(structure.name, models[0].source)
        | _of_target(models[0])
        | _of_method(models)
        | _of_confidence(models)
    )
    for name, rows in categories.items():
        columns = {key: [row[key] for row in rows] for key in rows[0]}
        block.set_mmcif_category(f"_{name}.", columns)
    groups = gemmi.MmcifOutputGroups(False, conn=True, atom_type=True, atoms=True, group_pdb=True, auth_all=True)
    structure.update_mmcif_block(block, groups)
    options = gemmi.cif.WriteOptions()
    options.prefer_pairs = True
    return document.as_string(options)


def _of_entry(name: str, source: str) -> dict[str, Rows]:
    software = {"name": "rawmsa-plugin", "classification": "model building", "version": version("rawmsa-plugin")}
    return {
        "entry": [{"id": name}],
        "audit_conform": [_DICTIONARY],
        "struct": [
            {
                "entry_id": name,
                "title": f"Predicted model of {name}",
                "pdbx_structure_determination_methodology": "computational",
            }
        ],
        "software": [
            {
                "pdbx_ordinal": 1,
                **software,
                "type": "program",
                "description": f"Folded from {source}",
                "location": None,
            }
        ],
    }


def _of_target(model: FoldedModel) -> dict[str, Rows]:
    """Each chain is an entity of its own."""
    kinds = {
        name: "peptide linking" if name == "GLY" else "L-peptide linking" for name in sorted(set(model.residue_names))
    }
    rows: dict[str, Rows] = {"chem_comp": [{"id": name, "type": kind} for name, kind in kinds.items()]}
    for entity, span in enumerate(chain_spans(model.target.chain_lengths), 1):
        chain, names = chain_letter(entity - 1), model.residue_names[span]
        letters = gemmi.one_letter_code(names)
        code = "\n".join(letters[start : start + _LINE] for start in range(0, len(letters), _LINE))
        own: dict[str, Rows] = {
            "entity": [{"id": entity, "type": "polymer", "pdbx_description": f"chain {chain}"}],
            "entity_poly": [
                {
                    "entity_id": entity,
                    "type": "polypeptide(L)",
                    "nstd_linkage": "no",
                    "nstd_monomer": "no",
                    "pdbx_strand_id": chain,
                    "pdbx_seq_one_letter_code": code.replace("X", "(UNK)"),
                    "pdbx_seq_one_letter_code_can": code,
                }
            ],
            "entity_poly_seq": [
                {"entity_id": entity, "num": number, "mon_id": name, "hetero": "n"}
                for number, name in enumerate(names, 1)
            ],
            "struct_asym": [{"id": chain, "entity_id": entity}],
            "pdbx_poly_seq_scheme": [
                {"asym_id": chain, "entity_id": entity, "pdb_strand_id": chain, "pdb_ins_code": False, "hetero": "n"}
                | dict.fromkeys(("seq_id", "ndb_seq_num", "pdb_seq_num", "auth_seq_num"), number)
                | dict.fromkeys(("mon_id", "pdb_mon_id", "auth_mon_id"), name)
                for number, name in enumerate(names, 1)
            ],
            "ma_target_entity": [{"entity_id": entity, "data_id": entity, "origin": _ORIGIN}],
            "ma_target_entity_instance": [{"asym_id": chain, "entity_id": entity}],
        }
        for category, added in own.items():
            rows.setdefault(category, []).extend(added)
    return rows


def _of_method(models: Sequence[FoldedModel]) -> dict[str, Rows]:
    chains, numbers = len(models[0].target.chain_lengths), range(1, len(models) + 1)
    targets = [
        {"id": each, "name": f"chain {chain_letter(each - 1)}", "content_type": "target"}
        for each in range(1, chains + 1)
    ]
    steps = ("coevolution MSA", "modeling")
    return {
        "ma_data": targets
        + [{"id": chains + each, "name": f"model {each}", "content_type": "model coordinates"} for each in numbers],
        "ma_software_group": [{"ordinal_id": 1, "group_id": 1, "software_id": 1}],
        "ma_protocol_step": [
            {"ordinal_id": step, "protocol_id": 1, "step_id": step, "method_type": kind, "software_group_id": 1}
            for step, kind in enumerate(steps, 1)
        ],
        "ma_model_list": [
            {
                "ordinal_id": each,
                "model_id": each,
                "model_group_id": 1,
                "model_name": f"model {each}",
                "model_group_name": "ranked models",
                "data_id": chains + each,
                "model_type": "Ab initio model",
            }
            for each in numbers
        ],
    }


def _of_confidence(models: Sequence[FoldedModel]) -> dict[str, Rows]:
    numbering, names = models[0].target.numbering(), models[0].residue_names
    metrics = [{"name": "pLDDT", "type": "pLDDT", "mode": mode} for mode in ("global", "local")]
    metrics += [
        {"name": f"interface {name} confidence", "type": "other", "mode": "global"} for name in models[0].interfaces
    ]
    whole, local = [], []
    for number, model in enumerate(models, 1):
        values = {1: model.confidence.mean()} | dict(enumerate(model.interfaces.values(), 3))
        whole += [
            {"model_id": number, "metric_id": metric, "metric_value": f"{value:.2f}"}
            for metric, value in values.items()
        ]
        local += [
            {"model_id": number, "label_asym_id": chain, "label_seq_id": position, "label_comp_id": name}
            | {"metric_id": 2, "metric_value": f"{value:.2f}"}
            for chain, position, name, value in zip(
                numbering["chain"].tolist(), numbering["position"].tolist(), names, model.confidence, strict=True
            )
        ]
    return {
        "ma_qa_metric": [{"id": number, **each, "software_group_id": 1} for number, each in enumerate(metrics, 1)],
        "ma_qa_metric_global": [{"ordinal_id": number, **each} for number, each in enumerate(whole, 1)],
        "ma_qa_metric_local": [{"ordinal_id": number, **each} for number, each in enumerate(local, 1)],
    }
