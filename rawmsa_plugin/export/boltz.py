"""A whole Boltz-2 input. Its contacts have no weight, so by default only a few near-certain ones go in."""

import json

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, surest, text


def _yaml(request: ExportRequest) -> str:
    lines = [
        "version: 1",
        "sequences:",
        "  - protein:",
        "      id: A",
        f'      sequence: "{request.prediction.sequence}"',
    ]
    msa = request.companions.get("msa")
    if msa:
        lines.append(f"      msa: {json.dumps(str(msa.resolve()), ensure_ascii=False)}")
    contacts = [
        f"  - contact: {{token1: [A, {each.first.residue + 1}], token2: [A, {each.second.residue + 1}], "
        f"max_distance: {each.upper:.1f}, force: false}}"
        for each in surest(request)
    ]
    return text([*lines, "constraints:", *contacts] if contacts else lines)


def _caution(request: ExportRequest) -> str | None:
    if "msa" in request.companions:
        return None
    return "this input names no alignment, so Boltz stops unless it gets --use_msa_server; or give us --alignment"


FORMATS = (
    ExportFormat(
        name="boltz",
        suffix=".boltz.yaml",
        description="Boltz-2 input with contact constraints",
        needs=PAIR_NEEDS,
        render=_yaml,
        companions=("msa",),
        caution=_caution,
    ),
)
