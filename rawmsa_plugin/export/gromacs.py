"""GROMACS restraint bonds (function 10), which need no .mdp option. Atoms count within their molecule."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, atom_index, is_complex, metric_bounds, metric_stiffness, text


def _itp(request: ExportRequest) -> str:
    if is_complex(request):  # these count through the whole system
        lines = ["; Include this at the very end of the topology.", "[ intermolecular_interactions ]"]
    else:
        lines = ["; Include this inside the protein's [ moleculetype ]."]
    lines += ["[ bonds ]", "; ai aj funct low up1 up2 k"]
    for each in request.require_restraints().distances:
        start = 0 if is_complex(request) else request.site(each.first.residue).chain_start
        first, second = (atom_index(request, atom) - start + 1 for atom in (each.first, each.second))
        bounds = " ".join(f"{bound:.3f}" for bound in metric_bounds(each))
        lines.append(f"{first} {second} 10 {bounds} {2 * metric_stiffness(each):.3f}")
    return text(lines)


FORMATS = (
    ExportFormat(
        name="gromacs",
        suffix=".itp",
        description="GROMACS restraint bonds, for a structure from pdb2gmx",
        needs=(*PAIR_NEEDS, "structure"),
        render=_itp,
        renumbers=True,
        complexes=True,
    ),
)
