"""CNS and XPLOR tables."""

from collections.abc import Iterable

from rawmsa_hooks import Atom, DistanceRestraint, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import (
    PAIR_NEEDS,
    TORSION_NEEDS,
    about_unlabelled_chains,
    is_complex,
    residue_label,
    segment_label,
    text,
)


def _select(request: ExportRequest, *atoms: Atom) -> str:
    several = request.chains > 1 or is_complex(request)
    selections = []
    for atom in atoms:
        site = request.site(atom.residue)
        segment = f"segid {segment_label(site)} and " if several and segment_label(site) else ""
        selections.append(f"({segment}resid {residue_label(site)} and name {atom.name.lower()})")
    return " ".join(selections)


def assignments(request: ExportRequest, restraints: Iterable[DistanceRestraint]) -> list[str]:
    """The lines of these distance restraints."""
    lines = []
    for each in restraints:
        target = min(each.lower + 0.1, each.upper)  # the numbers are a target, then how far below and above it
        spread = f"{target:.2f} {target - each.lower:.2f} {each.upper - target:.2f}"
        lines.append(f"assign {_select(request, each.first, each.second)} {spread}")
        lines += [f"    or {_select(request, *pair)}" for pair in each.alternatives]
    return lines


def _distances(request: ExportRequest) -> str:
    return text(assignments(request, request.require_restraints().distances))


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
        ambiguous=True,
        renumbers=True,
        complexes=True,
        caution=about_unlabelled_chains,
    ),
    ExportFormat(
        name="cns-dihedral",
        suffix=".dihedral.tbl",
        description="CNS and XPLOR restraints on phi and psi",
        needs=TORSION_NEEDS,
        render=_dihedrals,
        renumbers=True,
        complexes=True,
        caution=about_unlabelled_chains,
    ),
)
