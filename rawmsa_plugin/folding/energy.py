"""The energy that folding lowers, and the descent that lowers it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rawmsa_plugin.folding.frames import straightened
from rawmsa_plugin.folding.measures import measure
from rawmsa_plugin.folding.molecule import Molecule
from rawmsa_plugin.folding.repulsion import Repulsion
from rawmsa_plugin.folding.terms import Table, Term

_STEPS_A_NEIGHBOUR_LIST = 12
_RADIANS_AN_ANGSTROM = 0.5  # how far a step turns a chi angle, beside how far it shifts a residue


class Stage(NamedTuple):
    """Adam steps, over which the rate and the two weights each move geometrically from one value to another.

    Each step sees one of `parts` samples of the pair potentials, which is cheaper and shakes the chain a little.
    """

    steps: int
    rate: tuple[float, float]
    bonding: tuple[float, float]
    repulsion: tuple[float, float]
    parts: int = 1


class Pose(NamedTuple):
    """Each residue's frame; and its four chi angles, if the molecule has side chains."""

    frames: Tensor
    chi: Tensor | None = None


@dataclass(frozen=True, kw_only=True)
class Energy:
    """Terms on a molecule's atoms. The `bonds` and the `repulsion` start weak, so that the chain can untangle."""

    molecule: Molecule
    pair_tables: Sequence[Table]
    others: Sequence[Term]
    bonds: Sequence[Term]
    repulsion: Repulsion

    def descend(self, pose: Pose, stage: Stage) -> Pose:
        """Adam, but with one scale for all three coordinates, so that no direction is special."""
        frames, chi = pose
        frame_steps, chi_steps = _Adam(), _Adam()
        samples = [[table.sample(part, stage.parts) for table in self.pair_tables] for part in range(stage.parts)]
        first, last = np.transpose([stage.rate, stage.bonding, stage.repulsion])
        schedule = np.geomspace(first, last, stage.steps).reshape(stage.steps, 3)
        for step, (rate, bonding, repulsion) in enumerate(schedule.tolist()):
            free = [each.requires_grad_() for each in (frames, chi) if each is not None]
            atoms = self.molecule.atoms(frames, chi)
            if step % _STEPS_A_NEIGHBOUR_LIST == 0:
                collisions = self.repulsion.near(atoms)
            total = self._total(atoms, samples[step % stage.parts], collisions, bonding, repulsion)
            gradients = torch.autograd.grad(total, free)
            frames = frames.detach() - rate * frame_steps(gradients[0])
            if chi is not None:
                chi = chi.detach() - rate * _RADIANS_AN_ANGSTROM * chi_steps(gradients[1][..., None])[..., 0]
            if step % _STEPS_A_NEIGHBOUR_LIST == 0:  # the axes drift in length
                frames = straightened(frames)
        return Pose(frames, chi)

    def value(self, pose: Pose, stage: Stage) -> float:
        """The whole energy, with the weights at which the stage ends."""
        with torch.no_grad():
            atoms = self.molecule.atoms(*pose)
            collisions = self.repulsion.near(atoms)
            return self._total(atoms, self.pair_tables, collisions, stage.bonding[1], stage.repulsion[1]).item()

    def _total(
        self, atoms: Tensor, tables: Sequence[Term], collisions: Term, bonding: float, repulsion: float
    ) -> Tensor:
        """All distances are measured in one call, and so are all angles and all dihedrals."""
        terms = [*tables, *self.others, *self.bonds, collisions]
        coordinates = atoms.flatten(0, 1).T.contiguous()
        energies: dict[int, Tensor] = {}
        for size in (2, 3, 4):
            alike = [place for place, term in enumerate(terms) if len(term.places) == size]
            if alike:
                places = [terms[place].places for place in alike]
                values = measure(coordinates, torch.cat(places, 1)).split([each.shape[1] for each in places])
                energies |= {place: terms[place](own) for place, own in zip(alike, values, strict=True)}
        stacked = torch.stack([energies[place] for place in range(len(terms))])
        restraining, bonded, overlap = stacked.split([len(tables) + len(self.others), len(self.bonds), 1])
        return restraining.sum() + bonding * bonded.sum() + repulsion * overlap.sum()


class _Adam:
    """Turns each gradient into a step of about unit length along its last axis."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, gradient: Tensor) -> Tensor:
        gradient = gradient.nan_to_num(0, 0, 0)
        if self.count == 0:
            self.momentum, self.variance = torch.zeros_like(gradient), torch.zeros_like(gradient[..., :1])
        self.count += 1
        self.momentum.lerp_(gradient, 0.1)
        self.variance.lerp_(gradient.square().mean(-1, keepdim=True), max(0.05, 1 / self.count))
        return self.momentum / (self.variance.sqrt() + 1e-6)
