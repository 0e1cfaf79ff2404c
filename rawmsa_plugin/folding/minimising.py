"""Fold the backbone: settle each chain or free domain from both mirror images, dock them, and refine the whole."""

from dataclasses import replace

import torch
from torch import Tensor

from rawmsa_hooks import Restraints
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin.folding.bonding import loose_peptides
from rawmsa_plugin.folding.docking import dock
from rawmsa_plugin.folding.energy import Energy, Pose, Stage
from rawmsa_plugin.folding.frames import frames_of
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.repulsion import Repulsion
from rawmsa_plugin.folding.restraining import bounded_terms, table_terms
from rawmsa_plugin.folding.start import starting_backbones
from rawmsa_plugin.folding.stretches import independent_lengths
from rawmsa_plugin.restraints.torsions import TORSION_ATOMS

SETTLE = Stage(40, rate=(0.8, 0.3), bonding=(0.5, 3), repulsion=(0.05, 0.5), parts=5)
REFINE = Stage(130, rate=(1.0, 0.05), bonding=(1, 100), repulsion=(0.1, 10), parts=5)


class BackboneFolder:
    """Folds one set of restraints, as often as it is asked."""

    def __init__(self, restraints: Restraints, device: torch.device) -> None:
        self.restraints, self.device = restraints, device
        self.molecule = molecule = Molecule(restraints.sequence, restraints.chain_lengths, device, side_chains=False)
        self.energy = Energy(
            molecule=molecule,
            pair_tables=table_terms(restraints, molecule, list(PAIR_BINS)),
            others=[*table_terms(restraints, molecule, list(TORSION_ATOMS)), *bounded_terms(restraints, molecule)],
            bonds=loose_peptides(molecule),
            repulsion=Repulsion(molecule),
        )
        lengths = restraints.chain_lengths if len(restraints.chain_lengths) > 1 else independent_lengths(restraints)
        self.in_parts = replace(restraints, chain_lengths=lengths)
        spans = chain_spans(lengths) if len(lengths) > 1 else []
        self.parts = [BackboneFolder(restraints.within(span), device) for span in spans]

    def fold(self, start: int) -> Tensor:
        """Return L x 5 x 3 atoms. Each number `start` begins from another first model."""
        return self.molecule.atoms(*self.energy.descend(self.settle(start), REFINE))

    def settle(self, start: int) -> Pose:
        """Dock the settled parts; or if this is one domain, take the mirror image that settles lower."""
        if self.parts:
            backbones = [part.molecule.atoms(part.settle(start).frames)[:, :3].cpu() for part in self.parts]
            return Pose(frames_of(dock(backbones, self.in_parts, start)).to(self.device))
        starts = (Pose(frames_of(each).to(self.device)) for each in starting_backbones(self.restraints, start))
        settled = [self.energy.descend(each, SETTLE) for each in starts]
        return min(settled, key=lambda pose: self.energy.value(pose, SETTLE))
