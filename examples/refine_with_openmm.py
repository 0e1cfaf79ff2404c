"""Give a folded backbone its side chains, and relax it in implicit solvent under our restraints.

Needs the extra ``openmm``. Run: python examples/refine_with_openmm.py PREDICTION.npz MODEL.pdb REFINED.pdb
"""

import argparse
import io
from pathlib import Path

import biotite.structure as struc
import openmm
from biotite.structure import info
from biotite.structure.io import pdb
from openmm import app, unit

from rawmsa_hooks import Host
from rawmsa_plugin import load_prediction
from rawmsa_plugin.export.openmm import distance_force, torsion_force

BONDED = (openmm.HarmonicBondForce, openmm.HarmonicAngleForce, openmm.PeriodicTorsionForce)


def add_side_chains(backbone: struc.AtomArray) -> struc.AtomArray:
    """Lay each residue's ideal form onto its N, CA and C. Minimisation then resolves the clashes."""
    residues = []
    for own in struc.residue_iter(backbone):
        ideal = info.residue(own.res_name[0])
        _, fit = struc.superimpose(own[:3], ideal[:3])
        ideal = fit.apply(ideal[ideal.element != "H"])
        ideal.coord[:4], ideal.chain_id[:], ideal.res_id[:], ideal.hetero[:] = own.coord[:4], "A", own.res_id[0], False
        if own.res_id[0] == backbone.res_id[-1]:  # the second oxygen completes the carboxyl group's plane
            _, ca, c, o = own.coord[:4]
            ideal.coord[ideal.atom_name == "OXT"] = c + 1.25 * ((c - ca) / 1.52 + (c - o) / 1.23)
        else:
            ideal = ideal[ideal.atom_name != "OXT"]
        ideal.bonds = None
        residues.append(ideal)
    return struc.concatenate(residues)


def tether(modeller: app.Modeller, stiffness: float) -> openmm.CustomExternalForce:
    """Hold each CA near its place, in kJ/mol/nm^2, so that crowded side chains give way and the fold does not."""
    force = openmm.CustomExternalForce(f"{stiffness}*((x-x0)^2 + (y-y0)^2 + (z-z0)^2)")
    for name in ("x0", "y0", "z0"):
        force.addPerParticleParameter(name)
    for atom in modeller.topology.atoms():
        if atom.name == "CA":
            force.addParticle(atom.index, modeller.positions[atom.index].value_in_unit(unit.nanometer))
    return force


def soften_clashes(modeller: app.Modeller, force_field: app.ForceField) -> None:
    """Push overlapping atoms apart with a bounded repulsion, which cannot wrench a residue inside out."""
    system = force_field.createSystem(modeller.topology)
    for index in reversed(range(system.getNumForces())):
        if not isinstance(system.getForce(index), BONDED):
            system.removeForce(index)
    repulsion = openmm.CustomNonbondedForce("2000*max(0, radius1+radius2-r)^2")
    repulsion.addPerParticleParameter("radius")
    repulsion.setNonbondedMethod(repulsion.CutoffNonPeriodic)
    repulsion.setCutoffDistance(0.4)
    for atom in modeller.topology.atoms():
        repulsion.addParticle([0.08 if atom.element.symbol == "H" else 0.17])
    repulsion.createExclusionsFromBonds([(a.index, b.index) for a, b in modeller.topology.bonds()], 3)
    system.addForce(repulsion)
    system.addForce(tether(modeller, 20_000))
    context = openmm.Context(system, openmm.VerletIntegrator(0.001))
    context.setPositions(modeller.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=300)
    modeller.positions = context.getState(getPositions=True).getPositions()


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("prediction", "model", "refined"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--iterations", type=int, default=300, help="of minimisation")
    parser.add_argument("--steps", type=int, default=0, help="of dynamics at 300 K, each 2 fs, before minimising again")
    arguments = parser.parse_args()

    file = pdb.PDBFile()
    file.set_structure(add_side_chains(pdb.PDBFile.read(arguments.model).get_structure(model=1)))
    heavy = app.PDBFile(io.StringIO(str(file)))
    force_field = app.ForceField("amber14-all.xml", "implicit/obc2.xml")
    modeller = app.Modeller(heavy.topology, heavy.positions)
    modeller.addHydrogens()
    soften_clashes(modeller, force_field)

    system = force_field.createSystem(modeller.topology, nonbondedMethod=app.CutoffNonPeriodic, constraints=app.HBonds)
    restraints = Host().restraints(load_prediction(arguments.prediction))
    system.addForce(distance_force(restraints, modeller.topology))
    system.addForce(torsion_force(restraints, modeller.topology))
    system.addForce(tether(modeller, 2000))
    simulation = app.Simulation(modeller.topology, system, openmm.LangevinMiddleIntegrator(300, 1, 0.002))
    simulation.context.setPositions(modeller.positions)
    simulation.minimizeEnergy(maxIterations=arguments.iterations)
    if arguments.steps:
        simulation.step(arguments.steps)
        simulation.minimizeEnergy(maxIterations=arguments.iterations)
    state = simulation.context.getState(getEnergy=True, getPositions=True)
    print(f"energy {state.getPotentialEnergy().value_in_unit(unit.kilojoule_per_mole):.0f} kJ/mol")
    with arguments.refined.open("w") as refined:
        app.PDBFile.writeFile(modeller.topology, state.getPositions(), refined)


if __name__ == "__main__":
    main()
