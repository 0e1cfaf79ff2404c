"""Average the features of several models, or of several alignments of one query."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from rawmsa_hooks.features import TORSION_BINS, Feature, Floats

_F = TypeVar("_F", bound=Feature)
TORSION_CENTRES = np.linspace(-175, 175, TORSION_BINS, dtype=np.float32)
_OFFSETS = (TORSION_CENTRES - TORSION_CENTRES[:, None] + 180) % 360 - 180


def likeliest_angle(bins: Floats) -> Floats:
    """The mean, in degrees, of each L x 36 distribution's main peak. A mean over two peaks would lie in neither."""
    near = np.abs(_OFFSETS) <= 30
    peak = np.einsum("lb,bc->lc", bins, np.exp(-((_OFFSETS / 25) ** 2))).argmax(1)
    weights = bins * near[peak]
    shift = (weights * _OFFSETS[peak]).sum(1) / (weights.sum(1) + 1e-12)
    return (TORSION_CENTRES[peak] + shift + 180) % 360 - 180


def average(features: Sequence[_F]) -> _F:
    """Return the mean of the probabilities. An optional array is kept only if every member has it."""
    first, *others = features
    if not others:
        return first
    arrays: dict[str, Any] = {}
    for name in first.array_names():
        members = [getattr(feature, name) for feature in features]
        if all(member is not None for member in members):
            is_angle = name in ("backbone_phi", "backbone_psi")
            mean = sum(np.exp(1j * np.radians(member)) if is_angle else member for member in members) / len(members)
            arrays[name] = (np.angle(mean, deg=True) if is_angle else np.asarray(mean)).astype(np.float32, copy=False)
    for name in ("backbone_phi", "backbone_psi"):
        if f"{name}_bins" in arrays:
            arrays[name] = likeliest_angle(arrays[f"{name}_bins"])
    return type(first)(provenance=tuple(run for feature in features for run in feature.provenance), **arrays)
