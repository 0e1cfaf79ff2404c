"""AMBER's DISANG file. Residues count from 1 through the whole system, as tleap numbers them."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import LINEAR_AFTER, PAIR_NEEDS, text


def _disang(request: ExportRequest) -> str:
    lines = []
    for each in request.require_restraints().distances:
        first, second = (request.site(atom.residue).position for atom in (each.first, each.second))
        lines += [
            f" &rst iresid=1, iat={first},{second}, atnam(1)='{each.first.name}', atnam(2)='{each.second.name}',",
            f"  r1=0.0, r2={each.lower:.2f}, r3={each.upper:.2f}, r4={each.upper + LINEAR_AFTER:.2f}, "
            f"rk2={each.force_constant:.4f}, rk3={each.force_constant:.4f}, /",
        ]
    return text(lines)


FORMATS = (
    ExportFormat(
        name="amber",
        suffix=".disang",
        description="AMBER DISANG restraints",
        needs=PAIR_NEEDS,
        render=_disang,
        renumbers=True,
        complexes=True,
    ),
)
