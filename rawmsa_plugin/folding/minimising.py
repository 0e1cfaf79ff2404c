"""Lower the energy of each chain from both its starting models, dock the chains of a complex, and refine the whole."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rawmsa_hooks import InputError, Restraints
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.devices import choose_device, isolated
from rawmsa_plugin.folding.docking import dock
from rawmsa_plugin.folding.energy import Energy
from rawmsa_plugin.folding.frames import atoms_of, frames_of
from rawmsa_plugin.folding.start import starting_backbones

MAX_LENGTH = 3000
_STEPS_A_NEIGHBOUR_LIST = 10


class Stage(NamedTuple):
    """Adam steps, over which the rate and the two weights each move geometrically from one value to another."""

    steps: int
    rate: tuple[float, float]
    bonding: tuple[float, float]
    repulsion: tuple[float, float]


SETTLE = Stage(100, rate=(0.6, 0.2), bonding=(0.5, 3), repulsion=(0.05, 0.5))
REFINE = Stage(250, rate=(1.0, 0.05), bonding=(1, 100), repulsion=(0.1, 10))
TIGHTEN = Stage(100, rate=(0.04, 0.003), bonding=(100, 2000), repulsion=(10, 40))


def fold_restraints(restraints: Restraints, device: str | None = None) -> Floats:
    """Return L x 5 x 3 coordinates in A, in the order `frames.ATOMS`. Glycine's CB is virtual."""
    if not 2 <= len(restraints.sequence) <= MAX_LENGTH:
        raise InputError(f"folding takes 2 to {MAX_LENGTH:,} residues, not {len(restraints.sequence):,}")
    chosen = choose_device(device)
    with isolated(chosen, gradients=True):
        energy = Energy(restraints, chosen)
        if len(restraints.chain_lengths) > 1:
            chains = [restraints.within(span) for span in chain_spans(restraints.chain_lengths)]
            backbones = [atoms_of(_settle(each, Energy(each, chosen)))[:, :3].cpu() for each in chains]
            frames = frames_of(dock(backbones, restraints)).to(chosen)
        else:
            frames = _settle(restraints, energy)
        for stage in (REFINE, TIGHTEN):
            frames, _ = _descend(energy, frames, stage)
        atoms = atoms_of(frames)
        return (atoms - atoms.mean((0, 1))).cpu().numpy()


def _settle(restraints: Restraints, energy: Energy) -> Tensor:
    """The frames of one chain, from the mirror image that settles lower."""
    starts = (frames_of(backbone).to(energy.device) for backbone in starting_backbones(restraints))
    frames, _ = min((_descend(energy, start, SETTLE) for start in starts), key=lambda found: found[1])
    return frames


def _descend(energy: Energy, frames: Tensor, stage: Stage) -> tuple[Tensor, float]:
    """Adam, but with one scale for all three coordinates, so that no direction is special."""
    momentum, variance = torch.zeros_like(frames), torch.zeros_like(frames[..., :1])
    first, last = np.transpose([stage.rate, stage.bonding, stage.repulsion])
    schedule = np.geomspace(first, last, stage.steps).tolist()
    for step, (rate, bonding, repulsion) in enumerate(schedule):
        atoms = atoms_of(frames.requires_grad_())
        if step % _STEPS_A_NEIGHBOUR_LIST == 0:
            energy.find_neighbours(atoms)
        total = energy(atoms, bonding, repulsion)
        gradient = torch.autograd.grad(total, frames)[0].nan_to_num(0, 0, 0)
        momentum.lerp_(gradient, 0.1)
        variance.lerp_(gradient.square().mean(-1, keepdim=True), max(0.05, 1 / (step + 1)))
        frames = frames.detach() - rate * momentum / (variance.sqrt() + 1e-6)
        if step % _STEPS_A_NEIGHBOUR_LIST == 0:
            frames = frames_of(atoms_of(frames)[:, :3])  # the axes drift in length
    return frames, total.item()
