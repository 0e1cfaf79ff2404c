"""From a folded backbone to a finished model: correct it, add side chains, and make its geometry sound."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks import Prediction, Restraints
from rawmsa_plugin.folding.bonding import firm_peptides, loose_peptides, peptide_places
from rawmsa_plugin.folding.disulfides import bridge_terms, find_bridges
from rawmsa_plugin.folding.energy import Energy, Pose, Stage
from rawmsa_plugin.folding.evidence import graph_of
from rawmsa_plugin.folding.frames import frames_of
from rawmsa_plugin.folding.measures import measure
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.packing import Packer
from rawmsa_plugin.folding.refining import Refinement
from rawmsa_plugin.folding.repulsion import Repulsion
from rawmsa_plugin.folding.restraining import bounded_terms, table_terms
from rawmsa_plugin.folding.terms import Springs
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS
from rawmsa_plugin.structures.amino_acids import atom_names, chi_atoms

CORRECT = Stage(60, rate=(0.25, 0.04), bonding=(3, 100), repulsion=(1, 3))
TIGHTEN = Stage(70, rate=(0.06, 0.003), bonding=(100, 4000), repulsion=(3, 60))
PACK = Stage(110, rate=(0.1, 0.003), bonding=(100, 4000), repulsion=(0.5, 60))
UNTANGLE = Stage(150, rate=(0.25, 0.003), bonding=(50, 6000), repulsion=(10, 100))
_CHI_STIFFNESS, _RING_STIFFNESS = (12.0, 10.0, 6.0, 6.0), 2000.0  # kT per square radian
_POTENTIAL_WEIGHT = 0.8
_TWISTED = 0.5  # the sine of 30 degrees
_CLASH, _MOST_REPACKINGS = 2.3, 3  # A


def finish(
    atoms: Tensor, refinement: Refinement, prediction: Prediction, restraints: Restraints, side_chains: bool
) -> tuple[Molecule, Tensor]:
    """Return the molecule and its L x slots x 3 atoms, from the L x 5 x 3 atoms that `refinement` judged."""
    backbone = Molecule(prediction.sequence, prediction.chain_lengths, atoms.device, side_chains=False)
    energy, cis = _energy(backbone, refinement, restraints), refinement.cis_bonds(backbone)
    pose = replace(energy, bonds=loose_peptides(backbone, cis)).descend(Pose(frames_of(atoms[:, :3])), CORRECT)
    if not side_chains:
        return backbone, backbone.atoms(*energy.descend(pose, TIGHTEN))
    molecule = Molecule(prediction.sequence, prediction.chain_lengths, atoms.device, side_chains=True)
    corrected = backbone.atoms(*pose)
    bridges = find_bridges(molecule, corrected.cpu().numpy(), prediction.require_contacts())
    energy = _energy(molecule, refinement, restraints)
    energy = replace(
        energy, bonds=[*energy.bonds, *bridge_terms(molecule, bridges)], repulsion=Repulsion(molecule, bridges)
    )
    packer = Packer(molecule, pose.frames, [graph_of(each, prediction) for each in (atoms, corrected)], bridges)
    return molecule, _with_side_chains(energy, pose.frames, packer)


def _energy(molecule: Molecule, refinement: Refinement, restraints: Restraints) -> Energy:
    """The corrected distances shape each neighbourhood, and the distance potentials keep the whole together."""
    torsions = table_terms(restraints, molecule, list(TORSION_ATOMS))
    return Energy(
        molecule=molecule,
        pair_tables=[replace(each, weight=_POTENTIAL_WEIGHT) for each in table_terms(restraints, molecule, ["dist"])],
        others=[*refinement.terms(molecule), *torsions, *bounded_terms(restraints, molecule)],
        bonds=firm_peptides(molecule, refinement.cis_bonds(molecule)),
        repulsion=Repulsion(molecule),
    )


def _with_side_chains(energy: Energy, frames: Tensor, packer: Packer) -> Tensor:
    """Pack and let the backbone give way. A clash that stays, as of a bond through a ring, needs other rotamers."""
    attempts = []
    for stage in (PACK, *[UNTANGLE] * _MOST_REPACKINGS):
        chi = packer.pack()
        held = replace(energy, others=[*energy.others, _rotamer_term(energy.molecule, chi)])
        pose = held.descend(Pose(frames, chi), stage)
        atoms, frames = energy.molecule.atoms(*pose), pose.frames
        unsound = _unsound_residues(energy, atoms)
        if not len(unsound):
            return atoms
        attempts.append((len(unsound), atoms))
        packer.forbid(unsound)
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _rotamer_term(molecule: Molecule, chi: Tensor) -> Springs:
    slots_of = {
        letter: [[atom_names(letter).index(name) for name in atoms] for atoms in chi_atoms(letter)]
        for letter in set(molecule.sequence)
    }
    rows = [
        (i, level, *slots) for i, letter in enumerate(molecule.sequence) for level, slots in enumerate(slots_of[letter])
    ]
    residues, levels, *slots = np.array(rows, int).reshape(-1, 6).T
    stiffness = np.where(molecule.letters[residues] == "P", _RING_STIFFNESS, np.take(_CHI_STIFFNESS, levels))
    targets = chi[torch.from_numpy(residues), torch.from_numpy(levels)]
    return Springs(molecule.places(*((residues, each) for each in slots)), targets, molecule.tensor(stiffness))


def _unsound_residues(energy: Energy, atoms: Tensor) -> np.ndarray:
    """Those that clash, or have a twisted peptide bond."""
    coordinates, molecule = atoms.flatten(0, 1).T.contiguous(), energy.molecule
    near, peptides = energy.repulsion.near(atoms).places, peptide_places(molecule)
    clashing = near[:, measure(coordinates, near) < _CLASH]
    twisted = peptides[:, measure(coordinates, peptides).sin().abs() > _TWISTED]
    return np.unique(torch.cat([clashing.flatten(), twisted.flatten()]).cpu().numpy() // molecule.slots)
