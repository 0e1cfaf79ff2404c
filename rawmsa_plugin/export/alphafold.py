"""The JSON input of AlphaFold 3, which takes alignments but no restraints."""

import json

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import plain_name
from rawmsa_plugin.export.entities import entities, species_a3m
from rawmsa_plugin.msa.a3m import a3m_text


def _input(request: ExportRequest) -> str:
    target, sequences = request.require_target(), []
    for chain, entity in enumerate(entities(request.prediction)):
        protein = {
            "id": entity.letters,
            "sequence": entity.sequence,
            "unpairedMsa": a3m_text(target.chains[chain]),
            "pairedMsa": species_a3m(target, chain),
            "templates": [],
        }
        sequences.append({"protein": protein})
    job = {
        "name": plain_name(request),
        "modelSeeds": [1],
        "sequences": sequences,
        "dialect": "alphafold3",
        "version": 1,
    }
    return json.dumps(job, indent=2) + "\n"


FORMATS = (
    ExportFormat(
        name="af3",
        suffix=".af3.json",
        description="AlphaFold 3 input with the alignments",
        needs=("alignment",),
        render=_input,
        complexes=True,
    ),
)
