"""PLUMED walls. They stay quadratic, however large the violation."""

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_hooks.chains import chain_spans
from rawmsa_plugin.export.common import PAIR_NEEDS, atom_index, is_complex, metric_bounds, metric_stiffness, text


def _walls(request: ExportRequest) -> str:
    def label(atom: Atom) -> str:
        if request.sites is not None:
            return str(atom_index(request, atom) + 1)
        site = request.site(atom.residue)
        return f"@{atom.name}-{f'{site.chain}_' if is_complex(request) else ''}{site.number}"

    restraints = request.require_restraints()
    if request.sites is None:
        lines = ["MOLINFO STRUCTURE=reference.pdb"]
    else:  # made whole, a chain keeps its true distances even past half the box
        entities = []
        for chain, span in enumerate(chain_spans(request.prediction.chain_lengths)):
            sites = (site for residue, site in request.sites.items() if span.start <= residue < span.stop)
            atoms = [index + 1 for site in sites for index in site.atoms.values()]
            entities.append(f"ENTITY{chain}={min(atoms)}-{max(atoms)}")
        lines = [f"WHOLEMOLECULES {' '.join(entities)}"]
    for number, each in enumerate(restraints.distances, 1):
        is_whole = request.sites is not None and restraints.chain_of(each.first) == restraints.chain_of(each.second)
        boundaries = " NOPBC" if is_whole else ""
        (lower, upper, _), constant = metric_bounds(each), f"KAPPA={metric_stiffness(each):.3f}"
        lines += [
            f"d{number}: DISTANCE ATOMS={label(each.first)},{label(each.second)}{boundaries}",
            f"lower{number}: LOWER_WALLS ARG=d{number} AT={lower:.3f} {constant}",
            f"upper{number}: UPPER_WALLS ARG=d{number} AT={upper:.3f} {constant}",
        ]
    return text(lines)


FORMATS = (
    ExportFormat(
        name="plumed",
        suffix=".plumed.dat",
        description="PLUMED walls",
        needs=PAIR_NEEDS,
        render=_walls,
        renumbers=True,
        complexes=True,
    ),
)
