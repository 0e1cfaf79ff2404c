"""OpenMM forces for a topology. Build them after adding hydrogens, which renumbers the atoms."""

import math
from collections.abc import Mapping
from typing import Any

from rawmsa_hooks import Atom, ExportFormat, ExportRequest, Restraints, Site
from rawmsa_plugin._util.extras import require
from rawmsa_plugin.export.common import KJ_PER_KCAL, PAIR_NEEDS, metric_bounds, metric_stiffness
from rawmsa_plugin.restraints.placing import restrict
from rawmsa_plugin.structures.sites import Residue, protein_chains

_DISTANCE_ENERGY = "k*(max(0,lower-r)^2 + over^2 + 2*(linear-upper)*max(0,r-linear)); over=max(0,min(r,linear)-upper)"
_TORSION_ENERGY = "k*max(0,min(away,6.283185307179586-away)-tolerance)^2; away=abs(theta-angle)"
_TORSION_STIFFNESS = 10 * KJ_PER_KCAL  # per radian squared


def distance_force(restraints: Restraints, topology: Any, chain: str | None = None) -> Any:
    """Return a `CustomBondForce` of the distance restraints whose atoms the `openmm.app.Topology` has."""
    sites = _sites(restraints.sequence, topology, chain)
    return _distance_force(restrict(restraints, sites), sites)


def torsion_force(restraints: Restraints, topology: Any, chain: str | None = None) -> Any:
    """Return a `CustomTorsionForce`: flat within each tolerance, then 10 kcal/mol/rad^2 times the weight."""
    sites = _sites(restraints.sequence, topology, chain)
    force = _openmm().CustomTorsionForce(_TORSION_ENERGY)
    for name in ("angle", "tolerance", "k"):
        force.addPerTorsionParameter(name)
    for each in restrict(restraints, sites).torsions:
        parameters = [math.radians(each.angle), math.radians(each.tolerance), _TORSION_STIFFNESS * each.weight]
        force.addTorsion(*_indices(sites, *each.atoms), parameters)
    return force


def _openmm() -> Any:
    require("openmm")
    import openmm

    return openmm


def _indices(sites: Mapping[int, Site], *atoms: Atom) -> list[int]:
    return [sites[atom.residue].atoms[atom.name] for atom in atoms]


def _sites(sequence: str, topology: Any, chain: str | None) -> dict[int, Site]:
    from rawmsa_plugin.structures.mapping import map_query

    residues = (
        Residue(
            each.chain.id,
            int(each.id) if each.id.lstrip("-").isdecimal() else each.index + 1,
            each.insertionCode.strip(),
            each.name,
            {atom.name: atom.index for atom in each.atoms()},
        )
        for each in topology.residues()
    )
    return map_query(sequence, protein_chains(residues), chain)


def _distance_force(restraints: Restraints, sites: Mapping[int, Site]) -> Any:
    force = _openmm().CustomBondForce(_DISTANCE_ENERGY)
    for name in ("lower", "upper", "linear", "k"):
        force.addPerBondParameter(name)
    for each in restraints.distances:
        force.addBond(*_indices(sites, each.first, each.second), [*metric_bounds(each), metric_stiffness(each)])
    return force


def _xml(request: ExportRequest) -> str:
    return _openmm().XmlSerializer.serialize(_distance_force(request.require_restraints(), request.sites or {}))


FORMATS = (
    ExportFormat(
        name="openmm",
        suffix=".openmm.xml",
        description="a serialised OpenMM CustomBondForce",
        needs=(*PAIR_NEEDS, "structure"),
        render=_xml,
        renumbers=True,
    ),
)
