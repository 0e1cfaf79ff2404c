"""Rosetta constraint files, in pose numbering."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from rawmsa_hooks import Atom, DistanceRestraint, ExportFormat, ExportRequest
from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin.export.common import LINEAR_AFTER, PAIR_NEEDS, TORSION_NEEDS, lacks_distributions, text
from rawmsa_plugin.restraints.selection import contact_atom

# As in trRosetta (Yang et al., 2020), a wall takes the place of the bins under 4 A, which networks hardly ever see.
_LEAST_TRUSTED = 4.0
_WALL_DISTANCES, _WALL_ENERGIES = (0.0, 2.0, 3.5), (10.0, 3.0, 0.5)
_NEEDS_WEIGHT = "Rosetta ignores these unless it gets -constraints:cst_weight, or cst_fa_weight in full-atom stages"


def _atoms(request: ExportRequest, *atoms: Atom) -> str:
    return " ".join(f"{atom.name} {request.site(atom.residue).pose_position}" for atom in atoms)


def _atom_pairs(request: ExportRequest, function_of: Callable[[DistanceRestraint], str]) -> str:
    lines = []
    for each in request.require_restraints().distances:
        pairs = [f"AtomPair {_atoms(request, *pair)} {function_of(each)}" for pair in each.pairs]
        lines += ["AmbiguousConstraint", *pairs, "END_AMBIGUOUS"] if each.alternatives else pairs
    return text(lines)


def _bounded(restraint: DistanceRestraint) -> str:
    deviation = restraint.force_constant**-0.5  # the energy is (violation / deviation)^2
    switch = LINEAR_AFTER / deviation  # it turns linear at so many deviations
    return f"BOUNDED {restraint.lower:.2f} {restraint.upper:.2f} {deviation:.4f} {switch:.4f} rawmsa"


def _sigmoid(restraint: DistanceRestraint) -> str:
    midpoint = max(restraint.upper, CONTACT_DISTANCE)
    return f"SCALARWEIGHTEDFUNC {restraint.weight:.4f} SUMFUNC 2 SIGMOID {midpoint:.1f} 1.0 CONSTANTFUNC -0.5"


def _spline(request: ExportRequest) -> str:
    restraints = request.require_restraints()
    table = restraints.potentials.get("dist")
    if table is None:
        raise lacks_distributions("rosetta-spline")

    def axis(values: Iterable[float]) -> str:
        return " ".join(f"{value:.3f}" for value in values)

    trusted = table.grid >= _LEAST_TRUSTED
    wells = table.energy[:, trusted]
    energies = np.hstack([wells[:, :1].clip(min=0) + _WALL_ENERGIES, wells])
    step, distances = table.grid[1] - table.grid[0], axis([*_WALL_DISTANCES, *table.grid[trusted]])
    lines = []
    for pair, energy in zip(table.residues.tolist(), energies.tolist(), strict=True):
        atoms = _atoms(request, *(contact_atom(restraints.sequence, residue) for residue in pair))
        lines.append(f"AtomPair {atoms} SPLINE rawmsa NONE 0.0 1.0 {step} x_axis {distances} y_axis {axis(energy)}")
    return text(lines)


def _dihedral(request: ExportRequest) -> str:
    return text(
        f"Dihedral {_atoms(request, *each.atoms)} CIRCULARHARMONIC "
        f"{math.radians(each.angle):.4f} {math.radians(max(each.tolerance, 1)):.4f}"
        for each in request.require_restraints().torsions
    )


_format = partial(ExportFormat, needs=PAIR_NEEDS, renumbers=True, complexes=True, ambiguous=True, caution=_NEEDS_WEIGHT)
FORMATS = (
    _format(
        name="rosetta",
        suffix=".cst",
        description="Rosetta AtomPair constraints, BOUNDED",
        render=partial(_atom_pairs, function_of=_bounded),
    ),
    _format(
        name="rosetta-sigmoid",
        suffix=".sigmoid.cst",
        description="Rosetta AtomPair constraints, SIGMOID",
        render=partial(_atom_pairs, function_of=_sigmoid),
    ),
    _format(
        name="rosetta-spline",
        suffix=".spline.cst",
        description="Rosetta AtomPair constraints, whole potentials",
        render=_spline,
    ),
    _format(
        name="rosetta-dihedral",
        suffix=".dihedral.cst",
        description="Rosetta Dihedral constraints on phi and psi",
        render=_dihedral,
        needs=TORSION_NEEDS,
        caution="Rosetta ignores these unless its score function has a weight for dihedral_constraint",
    ),
)
