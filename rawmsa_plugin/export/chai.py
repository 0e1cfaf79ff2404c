"""Chai-1's table of contacts, for a query that is the first chain of its FASTA file."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, surest, text
from rawmsa_plugin.msa.tokens import LETTERS

_HEADER = (
    "restraint_id,chainA,res_idxA,chainB,res_idxB,connection_type,confidence,"
    "min_distance_angstrom,max_distance_angstrom,comment"
)


def _table(request: ExportRequest) -> str:
    sequence, lines = request.prediction.sequence, [_HEADER]
    for each in surest(request):
        first, second = (f"{sequence[atom.residue]}{atom.residue + 1}" for atom in (each.first, each.second))
        if first[0] in LETTERS and second[0] in LETTERS:  # one letter that Chai-1 does not expect voids every row
            lines.append(f"r{len(lines)},A,{first},A,{second},contact,{each.weight:.3f},0.0,{each.upper:.1f},rawmsa")
    return text(lines)


FORMATS = (
    ExportFormat(
        name="chai",
        suffix=".chai.csv",
        description="Chai-1 contact restraints",
        needs=PAIR_NEEDS,
        render=_table,
        caution="Chai-1 was trained on contacts between chains, and may ignore these; see `rawmsa check`",
    ),
)
