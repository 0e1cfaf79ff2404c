"""Lower a finished model's energy in the AMBER ff14SB force field, with OpenMM."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from rawmsa_hooks import InputError, RawMsaError
from rawmsa_hooks.chains import chain_of, chain_spans
from rawmsa_plugin.folding.bonding import USUAL_TWIST
from rawmsa_plugin.folding.models import FoldedModel
from rawmsa_plugin.structures.amino_acids import BACKBONE
from rawmsa_plugin.structures.geometry import dihedral

_TETHERS = 2000.0, 200.0  # kJ/mol/nm^2, on the backbone and on side chains
_FLATNESS = 2000.0  # kJ/mol
_CUTOFF, _ITERATIONS, _NM = 0.9, 300, 10  # nm; steps of L-BFGS; A
_CENTRES = [("N", "C", "CA", "CB"), ("CA", "CG2", "CB", "CG1"), ("CA", "CG2", "CB", "OG1")]


def relaxed(model: FoldedModel, device: torch.device) -> FoldedModel:
    """Each heavy atom is tethered to its place, and hydrogens are added for the minimisation only."""
    import openmm
    from openmm import app, unit

    if min(model.target.chain_lengths) < 2:
        raise InputError("the force field has no chain of one residue, so this model cannot be relaxed")
    platform, properties = _platform(device)
    modeller = app.Modeller(
        _topology(model), unit.Quantity([openmm.Vec3(*x) for x in model.coordinates.tolist()], unit.angstrom)
    )
    modeller.addHydrogens(platform=platform)
    system = app.ForceField("amber14/protein.ff14SB.xml").createSystem(
        modeller.topology, nonbondedMethod=app.CutoffNonPeriodic, nonbondedCutoff=_CUTOFF
    )
    heavy = [atom.index for atom in modeller.topology.atoms() if atom.element != app.element.hydrogen]
    tether = openmm.CustomExternalForce("k*((x-x0)^2 + (y-y0)^2 + (z-z0)^2)")
    for name in ("k", "x0", "y0", "z0"):
        tether.addPerParticleParameter(name)
    for index, name, position in zip(heavy, model.names, (model.coordinates / _NM).tolist(), strict=True):
        tether.addParticle(index, [_TETHERS[name not in BACKBONE], *position])
    system.addForce(tether)
    system.addForce(_flat_peptides(model, heavy))
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), platform, properties)
    context.setPositions(modeller.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=_ITERATIONS)
    positions = context.getState(getPositions=True).getPositions(asNumpy=True).value_in_unit(unit.angstrom)
    result = replace(model, coordinates=positions[heavy].astype(np.float32))
    if not np.array_equal(_hands(result), _hands(model)):
        raise RawMsaError("relaxing would invert a chiral centre of this model; fold it without relaxing")
    return result


def _flat_peptides(model: FoldedModel, particles: list[int]) -> Any:
    """The force field alone would relieve a strained loop by twisting a peptide bond."""
    import openmm

    force = openmm.CustomTorsionForce(f"{_FLATNESS}*max(0, abs(sin(theta)) - sin({USUAL_TWIST}))^2")
    particle = {atom: particles[place] for atom, place in _atom_places(model).items()}
    for span in chain_spans(model.target.chain_lengths):
        for i in range(span.start, span.stop - 1):
            force.addTorsion(particle[i, "CA"], particle[i, "C"], particle[i + 1, "N"], particle[i + 1, "CA"], [])
    return force


def _platform(device: torch.device) -> tuple[Any, dict[str, str]]:
    """OpenMM's own CUDA platform is a package of its own, so a GPU may be there without it."""
    from openmm import Platform

    names = [Platform.getPlatform(index).getName() for index in range(Platform.getNumPlatforms())]
    if device.type == "cuda" and "CUDA" in names:
        return Platform.getPlatformByName("CUDA"), {"DeviceIndex": str(device.index)}
    return Platform.getPlatformByName("CPU"), {"Threads": str(torch.get_num_threads())}


def _topology(model: FoldedModel) -> Any:
    """An unknown residue has a glycine's atoms, and counts as one."""
    from openmm import app

    topology, lengths = app.Topology(), model.target.chain_lengths
    chains = [topology.addChain() for _ in lengths]
    names, sulphurs, residue = [name.replace("UNK", "GLY") for name in model.residue_names], {}, None
    for place, name in zip(model.residues.tolist(), model.names.tolist(), strict=True):
        if name == "N":
            residue = topology.addResidue(names[place], chains[int(chain_of(lengths, place))])
        atom = topology.addAtom(name, app.element.get_by_symbol(name[0]), residue)
        if name == "SG":
            sulphurs[place] = atom
    topology.createStandardBonds()
    for first, second in model.disulfides:
        topology.addBond(sulphurs[first], sulphurs[second])
    return topology


def _atom_places(model: FoldedModel) -> dict[tuple[int, str], int]:
    """Each atom's place in the model, by its residue and its name."""
    return {atom: place for place, atom in enumerate(zip(model.residues.tolist(), model.names.tolist(), strict=True))}


def _hands(model: FoldedModel) -> np.ndarray:
    """The sign of each centre at CA, and at the CB of branched residues."""
    places = _atom_places(model)
    centres = [
        [places.get((i, name), -1) for name in names] for i in range(len(model.confidence)) for names in _CENTRES
    ]
    whole = np.array([each for each in centres if min(each) >= 0], int).reshape(-1, 4)
    return dihedral(*torch.from_numpy(model.coordinates[whole.T])).sign().numpy()
