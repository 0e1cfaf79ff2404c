"""OpenMM forces for a topology. Build them after adding hydrogens, which renumbers the atoms."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rawmsa_hooks import Atom, ExportFormat, ExportRequest, InputError, Restraints, Site
from rawmsa_plugin._util.extras import require
from rawmsa_plugin.export.common import KJ_PER_KCAL, PAIR_NEEDS, metric_bounds, metric_stiffness
from rawmsa_plugin.restraints.placing import restrict
from rawmsa_plugin.structures.atoms import Label, Model, Residue
from rawmsa_plugin.structures.sites import protein_chains

_DISTANCE_ENERGY = "k*(max(0,lower-r)^2 + over^2 + 2*(linear-upper)*max(0,r-linear)); over=max(0,min(r,linear)-upper)"
_TORSION_ENERGY = "k*max(0,min(away,6.283185307179586-away)-tolerance)^2; away=abs(theta-angle)"
_TORSION_STIFFNESS = 10 * KJ_PER_KCAL  # per radian squared


def distance_force(restraints: Restraints, topology: Any, chain: str | None = None) -> Any:
    """Return a `CustomBondForce` of the distance restraints whose atoms the `openmm.app.Topology` has."""
    sites = _sites(restraints, topology, chain)
    return _distance_force(restrict(restraints, sites), sites)


def torsion_force(restraints: Restraints, topology: Any, chain: str | None = None) -> Any:
    """Return a `CustomTorsionForce`: flat within each tolerance, then 10 kcal/mol/rad^2 times the weight."""
    sites = _sites(restraints, topology, chain)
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


def _sites(restraints: Restraints, topology: Any, chain: str | None) -> dict[int, Site]:
    from rawmsa_plugin.structures.mapping import map_target

    residues = []
    for each in topology.residues():
        number = int(each.id) if each.id.lstrip("-").isdecimal() else each.index + 1
        label = Label(each.chain.id, "", number, each.insertionCode.strip(), each.name, each.chain.index)
        residues.append(Residue(label, {atom.name: atom.index for atom in each.atoms()}))
    model = Model(residues, np.full((topology.getNumAtoms(), 3), np.nan))
    links = [sorted((a.residue.index, b.residue.index)) for a, b in topology.bonds() if {a.name, b.name} == {"C", "N"}]
    chains = protein_chains(model, bonded_to_previous={second for first, second in links if second == first + 1})
    return map_target(restraints.sequence, restraints.chain_lengths, chains, chain)


def _distance_force(restraints: Restraints, sites: Mapping[int, Site]) -> Any:
    force = _openmm().CustomBondForce(_DISTANCE_ENERGY)
    for name in ("lower", "upper", "linear", "k"):
        force.addPerBondParameter(name)
    for each in restraints.distances:
        if each.alternatives:
            raise InputError("a CustomBondForce cannot hold an ambiguous restraint")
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
        complexes=True,
    ),
)
