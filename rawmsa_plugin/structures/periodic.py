"""Make whole the molecules that a periodic box has split."""

from collections.abc import Sequence

import numpy as np

from rawmsa_hooks import Site
from rawmsa_hooks.scales import Floats

_LONGEST_STEP = 4.5  # A, between the CAs of bonded residues


def nearest_image(vectors: Floats, box: Floats | None) -> Floats:
    """The shortest of each vector's periodic copies, for vectors that are much shorter than the box."""
    if box is None:
        return vectors
    return vectors - np.rint(vectors @ np.linalg.inv(box)) @ box


def make_whole(coordinates: Floats, box: Floats | None, chains: Sequence[Sequence[Site]]) -> Floats:
    """Move atoms by box vectors, so that each follows its CA and each CA the one before it.

    A chain that is not split stays where it is. Each later chain is then brought next to the first.
    """
    if box is None:
        return coordinates
    whole, centres = coordinates.copy(), []
    for sites in chains:
        sites = [site for site in sites if "CA" in site.atoms and np.isfinite(coordinates[site.atoms["CA"], 0])]
        if not sites:
            continue
        trace = coordinates[[site.atoms["CA"] for site in sites]]
        steps = np.diff(trace, axis=0)
        short_steps = nearest_image(steps, box)
        is_split = (np.linalg.norm(short_steps, axis=1) < _LONGEST_STEP) & (
            np.linalg.norm(steps, axis=1) > _LONGEST_STEP
        )
        if is_split.any():  # otherwise a long step is a missing loop, which may span half of a crystal's cell
            trace = trace[0] + np.cumsum([np.zeros(3), *short_steps], axis=0)
        centres.append(trace.mean(0))
        trace = trace + nearest_image(centres[-1] - centres[0], box) - (centres[-1] - centres[0])
        atoms = np.array([atom for site in sites for atom in site.atoms.values()])
        own = np.repeat(np.arange(len(sites)), [len(site.atoms) for site in sites])
        boxes_away = np.rint((trace[own] - coordinates[atoms]) @ np.linalg.inv(box))
        whole[atoms] += boxes_away @ box
    return whole
