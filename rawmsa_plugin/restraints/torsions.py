"""Backbone torsion restraints."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import Atom, SecondaryStructure, TorsionRestraint
from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_hooks.scales import TORSION_CENTRES, Floats, likeliest_angle, wrap_degrees

TORSION_ATOMS = {
    "backbone_phi": ((-1, "C"), (0, "N"), (0, "CA"), (0, "C")),
    "backbone_psi": ((0, "N"), (0, "CA"), (0, "C"), (1, "N")),
}
_TOLERANCES = np.array([15, 20, 25, 30, 35, 40])
_SURE = 0.9
_BIN_WIDTH = 10  # degrees
# For a provider of states alone: the mean and the spread, in degrees, of each torsion in helix, strand and coil.
_TYPICAL = {"backbone_phi": ((-63, 10), (-115, 22), (-85, 50)), "backbone_psi": ((-41, 12), (135, 20), (110, 90))}


def torsion_bins(ss: SecondaryStructure, name: str) -> Floats:
    """The L x 36 distribution of a torsion: the provider's own, or what its three states imply."""
    bins = getattr(ss, f"{name}_bins")
    if bins is not None:
        return bins
    mean, spread = np.array(_TYPICAL[name]).T[..., None]
    peaks = np.exp((np.cos(np.radians(TORSION_CENTRES - mean)) - 1) / np.radians(spread) ** 2)
    return ss.ss3 @ (peaks / peaks.sum(1, keepdims=True))


def residues_with(name: str, chain_lengths: Sequence[int]) -> NDArray[np.intp]:
    """The residues that have this torsion: all but the first, or the last, of each chain."""
    before, after = TORSION_ATOMS[name][0][0], TORSION_ATOMS[name][-1][0]
    return np.concatenate([np.arange(span.start - before, span.stop - after) for span in chain_spans(chain_lengths)])


def torsion_restraints(ss: SecondaryStructure, chain_lengths: Sequence[int]) -> tuple[TorsionRestraint, ...]:
    """Restrain each torsion that has 90% of its probability within 40 degrees of its likeliest value."""
    restraints = []
    for name, atoms in TORSION_ATOMS.items():
        bins = torsion_bins(ss, name)
        angles = likeliest_angle(bins)
        away = np.abs(wrap_degrees(TORSION_CENTRES - angles[:, None]))
        slack = _TOLERANCES[:, None, None] - away  # tolerances x L x bins
        inside = (slack / _BIN_WIDTH + 0.5).clip(0, 1)  # the share of each bin that lies within the tolerance
        mass = (inside * bins).sum(-1)
        residues = residues_with(name, chain_lengths)
        for residue in residues[mass[-1, residues] >= _SURE].tolist():
            a, b, c, d = (Atom(residue + shift, atom) for shift, atom in atoms)
            tightest = np.argmax(mass[:, residue] >= _SURE)
            restraint = TorsionRestraint(
                atoms=(a, b, c, d),
                angle=float(angles[residue]),
                tolerance=float(_TOLERANCES[tightest]),
                weight=min(float(mass[tightest, residue]), 1),
                source=PREDICTED,
            )
            restraints.append(restraint)
    return tuple(sorted(restraints, key=lambda each: -each.weight))
