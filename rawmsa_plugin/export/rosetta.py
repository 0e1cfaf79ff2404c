"""Rosetta constraint files, in pose numbering."""

import math
from collections.abc import Iterable

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin.export.common import PAIR_NEEDS, TORSION_NEEDS, lacks_distributions, stiffness, text
from rawmsa_plugin.restraints.selection import contact_atom


def _atoms(request: ExportRequest, *atoms: Atom) -> str:
    return " ".join(f"{atom.name} {request.site(atom.residue).pose_position}" for atom in atoms)


def _bounded(request: ExportRequest) -> str:
    lines = []
    for each in request.require_restraints().distances:
        deviation = stiffness(each) ** -0.5  # the energy is (violation / deviation)^2
        function = f"BOUNDED {each.lower:.2f} {each.upper:.2f} {deviation:.4f} 0.5 rawmsa"
        lines.append(f"AtomPair {_atoms(request, each.first, each.second)} {function}")
    return text(lines)


def _sigmoid(request: ExportRequest) -> str:
    return text(
        f"AtomPair {_atoms(request, each.first, each.second)} SCALARWEIGHTEDFUNC {each.weight:.4f} "
        f"SUMFUNC 2 SIGMOID {CONTACT_DISTANCE} 1.0 CONSTANTFUNC -0.5"
        for each in request.require_restraints().distances
    )


def _spline(request: ExportRequest) -> str:
    restraints = request.require_restraints()
    if (table := restraints.potentials.get("dist")) is None:
        raise lacks_distributions("rosetta-spline")

    def axis(values: Iterable[float]) -> str:
        return " ".join(f"{value:.3f}" for value in values)

    step, lines = table.grid[1] - table.grid[0], []
    for pair, energy in zip(table.residues.tolist(), table.energy.tolist(), strict=True):
        atoms = _atoms(request, *(contact_atom(restraints.sequence, residue) for residue in pair))
        lines.append(
            f"AtomPair {atoms} SPLINE rawmsa NONE 0.0 1.0 {step} x_axis {axis(table.grid)} y_axis {axis(energy)}"
        )
    return text(lines)


def _dihedral(request: ExportRequest) -> str:
    return text(
        f"Dihedral {_atoms(request, *each.atoms)} CIRCULARHARMONIC "
        f"{math.radians(each.angle):.4f} {math.radians(each.tolerance):.4f}"
        for each in request.require_restraints().torsions
    )


FORMATS = tuple(
    ExportFormat(name=name, suffix=suffix, description=description, needs=needs, render=render, renumbers=True)
    for name, suffix, description, needs, render in (
        ("rosetta", ".cst", "Rosetta AtomPair constraints, BOUNDED", PAIR_NEEDS, _bounded),
        ("rosetta-sigmoid", ".sigmoid.cst", "Rosetta AtomPair constraints, SIGMOID", PAIR_NEEDS, _sigmoid),
        ("rosetta-spline", ".spline.cst", "Rosetta AtomPair constraints, whole potentials", PAIR_NEEDS, _spline),
        ("rosetta-dihedral", ".dihedral.cst", "Rosetta Dihedral constraints on phi and psi", TORSION_NEEDS, _dihedral),
    )
)
