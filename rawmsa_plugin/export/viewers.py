"""Scripts that draw the distance restraints on the model that is open in PyMOL or ChimeraX."""

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, chain_label, residue_label, segment_label, text


def _pymol(request: ExportRequest) -> str:
    def select(atom: Atom) -> str:
        site = request.site(atom.residue)
        chain = f"chain {chain_label(site)} and " if site.chain else ""
        chain += f"segi {segment_label(site)} and " if site.segment and request.chains > 1 else ""
        number = residue_label(site).replace("-", "\\-")
        return f"first ({chain}resi {number} and name {atom.name})"

    distances = request.require_restraints().distances
    return text(
        [
            "python",
            "from pymol import cmd",
            "for first, second, upper in [",
            *(f"    {(select(each.first), select(each.second), each.upper)!r}," for each in distances),
            "]:",
            '    cmd.distance("met" if cmd.get_distance(first, second) <= upper else "violated", first, second)',
            "python end",
            "hide labels",
            "color marine, met*",
            "color red, violated*",
        ]
    )


def _chimerax(request: ExportRequest) -> str:
    def select(atom: Atom) -> str:
        site = request.site(atom.residue)
        return f"{f'/{chain_label(site)}' if site.chain else ''}:{residue_label(site)}@{atom.name}"

    distances = request.require_restraints().distances
    return text(
        f"pbond #1{select(each.first)} #1{select(each.second)} color blue name restraints reveal true"
        for each in distances
    )


FORMATS = (
    ExportFormat(
        name="pymol",
        suffix=".pml",
        description="a PyMOL script that draws the restraints",
        needs=PAIR_NEEDS,
        render=_pymol,
        renumbers=True,
        complexes=True,
    ),
    ExportFormat(
        name="chimerax",
        suffix=".cxc",
        description="a ChimeraX script that draws the restraints",
        needs=PAIR_NEEDS,
        render=_chimerax,
        renumbers=True,
        complexes=True,
    ),
)
