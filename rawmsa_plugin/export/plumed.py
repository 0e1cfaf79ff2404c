"""PLUMED walls. They stay quadratic, however large the violation."""

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, atom_index, metric_bounds, metric_stiffness, text


def _walls(request: ExportRequest) -> str:
    def label(atom: Atom) -> str:
        return f"@{atom.name}-{atom.residue + 1}" if request.sites is None else str(atom_index(request, atom) + 1)

    lines = ["MOLINFO STRUCTURE=reference.pdb"] if request.sites is None else []
    boundaries = ""
    if request.sites is not None:  # made whole, the chain keeps its true distances even past half the box
        boundaries = " NOPBC"
        atoms = [index + 1 for site in request.sites.values() for index in site.atoms.values()]
        lines.append(f"WHOLEMOLECULES ENTITY0={min(atoms)}-{max(atoms)}")
    for number, each in enumerate(request.require_restraints().distances, 1):
        (lower, upper, _), constant = metric_bounds(each), f"KAPPA={metric_stiffness(each):.3f}"
        lines += [
            f"d{number}: DISTANCE ATOMS={label(each.first)},{label(each.second)}{boundaries}",
            f"lower{number}: LOWER_WALLS ARG=d{number} AT={lower:.3f} {constant}",
            f"upper{number}: UPPER_WALLS ARG=d{number} AT={upper:.3f} {constant}",
        ]
    return text(lines)


FORMATS = (
    ExportFormat(
        name="plumed", suffix=".plumed.dat", description="PLUMED walls", needs=PAIR_NEEDS, render=_walls, renumbers=True
    ),
)
