"""A whole Boltz-2 input. Its contacts have no weight, so by default only a few near-certain ones go in."""

import json
from pathlib import Path

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, about_interface, is_complex, surest, text
from rawmsa_plugin.export.entities import entities, keyed_rows, writes_alignments


def _yaml(request: ExportRequest) -> str:
    def token(atom: Atom) -> str:
        site = request.site(atom.residue)
        return f'["{site.chain}", {site.number}]'

    lines = ["version: 1", "sequences:"]
    for entity, msa in zip(entities(request.prediction), _alignment_paths(request), strict=True):
        letters = json.dumps(entity.letters if len(entity.letters) > 1 else entity.letters[0])
        lines += ["  - protein:", f"      id: {letters}", f'      sequence: "{entity.sequence}"']
        if msa:
            lines.append(f"      msa: {json.dumps(str(msa.resolve()), ensure_ascii=False)}")
    contacts = [
        f"  - contact: {{token1: {token(each.first)}, token2: {token(each.second)}, "
        f"max_distance: {each.upper:.1f}, force: false}}"
        for each in surest(request)
    ]
    return text([*lines, "constraints:", *contacts] if contacts else lines)


def _alignment_paths(request: ExportRequest) -> list[Path | None]:
    if not is_complex(request):
        return [request.companions.get("msa")]
    chains = range(len(request.prediction.chain_lengths))
    return [Path(f"{request.stem}{_csv_suffix(chain)}") if writes_alignments(request) else None for chain in chains]


def _csv_suffix(chain: int) -> str:
    return f".chain{chain + 1}.boltz.csv"


def _paired_alignments(request: ExportRequest) -> dict[str, str]:
    """Boltz pairs the rows of its CSV files that have the same key."""
    if not (is_complex(request) and writes_alignments(request)):
        return {}
    target = request.require_target()
    return {
        _csv_suffix(chain): text(
            ["key,sequence", *(f"{row.key or -1},{row.letters}" for row in keyed_rows(target, chain))]
        )
        for chain in range(len(target.chains))
    }


def _caution(request: ExportRequest) -> str | None:
    if not all(_alignment_paths(request)):
        return "this input names no alignment, so Boltz stops unless it gets --use_msa_server; or give us --alignment"
    return about_interface(request)


FORMATS = (
    ExportFormat(
        name="boltz",
        suffix=".boltz.yaml",
        description="Boltz-2 input with contact constraints",
        needs=PAIR_NEEDS,
        render=_yaml,
        reach=20.0,
        companions=("msa",),
        extra_files=_paired_alignments,
        caution=_caution,
        complexes=True,
    ),
)
