"""The JSON input of Protenix, which takes contacts between chains only."""

import json
from pathlib import Path
from typing import Any

from rawmsa_hooks import DistanceRestraint, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import INTERFACE_NEEDS, about_interface, plain_name, surest
from rawmsa_plugin.export.entities import entities, species_a3m, writes_alignments
from rawmsa_plugin.msa.a3m import a3m_text


def _input(request: ExportRequest) -> str:
    sequences = []
    for chain, entity in enumerate(entities(request.prediction)):
        protein: dict[str, Any] = {"sequence": entity.sequence, "count": len(entity.letters)}
        if writes_alignments(request):
            for kind in ("paired", "unpaired"):
                protein[f"{kind}MsaPath"] = str(Path(f"{request.stem}{_suffix(chain, kind)}").resolve())
        sequences.append({"proteinChain": protein})
    contacts = [_contact(request, each) for each in surest(request)]
    job = {"name": plain_name(request).replace("/", "_"), "sequences": sequences, "constraint": {"contact": contacts}}
    return json.dumps([job], indent=2) + "\n"


def _contact(request: ExportRequest, restraint: DistanceRestraint) -> dict[str, float]:
    contact: dict[str, float] = {}
    for side, atom in enumerate((restraint.first, restraint.second), 1):
        contact[f"entity{side}"] = request.require_restraints().chain_of(atom) + 1
        contact[f"copy{side}"] = 1
        contact[f"position{side}"] = request.site(atom.residue).number
    return contact | {"min_distance": 0, "max_distance": restraint.upper}


def _suffix(chain: int, kind: str) -> str:
    return f".protenix-msas/chain{chain + 1}.{kind}.a3m"


def _alignments(request: ExportRequest) -> dict[str, str]:
    files = {}
    for chain, alignment in enumerate(request.require_target().chains if writes_alignments(request) else ()):
        files[_suffix(chain, "paired")] = species_a3m(request.require_target(), chain)
        files[_suffix(chain, "unpaired")] = a3m_text(alignment)
    return files


FORMATS = (
    ExportFormat(
        name="protenix",
        suffix=".protenix.json",
        description="Protenix input with contacts between chains",
        needs=INTERFACE_NEEDS,
        render=_input,
        reach=30.0,
        extra_files=_alignments,
        caution=lambda request: about_interface(request) or "Protenix uses contacts only with its constraint model",
        complexes=True,
    ),
)
