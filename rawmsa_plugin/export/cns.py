"""CNS and XPLOR tables."""

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, TORSION_NEEDS, chain_label, residue_label, text


def _select(request: ExportRequest, *atoms: Atom) -> str:
    selections = []
    for atom in atoms:
        site = request.site(atom.residue)
        segment = f"segid {chain_label(site)} and " if request.chains > 1 and site.chain else ""
        selections.append(f"({segment}resid {residue_label(site)} and name {atom.name.lower()})")
    return " ".join(selections)


def _distances(request: ExportRequest) -> str:
    lines = []
    for each in request.require_restraints().distances:
        target = min(each.lower + 0.1, each.upper)  # the numbers are a target, then how far below and above it
        spread = f"{target:.2f} {target - each.lower:.2f} {each.upper - target:.2f}"
        lines.append(f"assign {_select(request, each.first, each.second)} {spread}")
    return text(lines)


def _dihedrals(request: ExportRequest) -> str:
    return text(
        f"assign {_select(request, *each.atoms)} 1.0 {each.angle:.1f} {each.tolerance:.1f} 2"
        for each in request.require_restraints().torsions
    )


FORMATS = (
    ExportFormat(
        name="cns",
        suffix=".tbl",
        description="CNS and XPLOR distance restraints",
        needs=PAIR_NEEDS,
        render=_distances,
        renumbers=True,
    ),
    ExportFormat(
        name="cns-dihedral",
        suffix=".dihedral.tbl",
        description="CNS and XPLOR restraints on phi and psi",
        needs=TORSION_NEEDS,
        render=_dihedrals,
        renumbers=True,
    ),
)
