"""The states, bins and scales in which features are given."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

SS3_STATES = "HEC"
SS8_STATES = "HGIEBTSC"
SS3_OF_SS8 = "HHHEECCC"
RSA4_EDGES = (0.04, 0.25, 0.5)
"""Upper edges of the first three RSA classes. A value on an edge belongs to the class below."""
TORSION_BINS = 36
"""Backbone torsion distributions run from -180 to 180 degrees in steps of 10."""
TORSION_CENTRES = np.linspace(-175, 175, TORSION_BINS, dtype=np.float32)
PAIR_BINS = {"dist": 37, "omega": 25, "theta": 25, "phi": 13}
"""trRosetta's layout. Bin 0 is 'beyond 20 A'; the others run from 2 to 20 A by 0.5, or over the angle by 15 degrees."""
DISTANCE_EDGES = np.linspace(2, 20, PAIR_BINS["dist"])
"""The edges of distance bins 1 to 36."""
CONTACT_BINS = slice(1, 13)
"""The distance bins under 8 A."""
CONTACT_DISTANCE = 8.0
WHOLE_WIDTH = 3.5
"""Bounds that are no more A apart than this give a whole distance."""
LONG_RANGE = 24
"""The least separation along the chain of a long-range contact."""

_MAX_AREAS = (129, 274, 195, 193, 167, 225, 223, 104, 224, 197, 201, 236, 224, 240, 159, 155, 172, 285, 263, 174)
_MAX_AREA_OF = dict(zip("ARNDCQEGHILKMFPSTWYV", _MAX_AREAS, strict=True))
_MAX_AREA_OF_OTHERS = 200
_PEAK_WIDTH, _PEAK_REACH = 25, 30  # degrees


def max_area(sequence: str) -> Floats:
    """Each residue's area in A^2 at an RSA of 1: the theoretical scale of Tien et al. (2013), and 200 for others."""
    return np.array([_MAX_AREA_OF.get(letter, _MAX_AREA_OF_OTHERS) for letter in sequence], np.float32)


def wrap_degrees(angle: Floats) -> Floats:
    """The same angles, from -180 to 180."""
    return (angle + 180) % 360 - 180


def likeliest_angle(bins: Floats) -> Floats:
    """The mean, in degrees, of each L x 36 distribution's main peak. A mean over two peaks would lie in neither."""
    offsets = wrap_degrees(TORSION_CENTRES - TORSION_CENTRES[:, None])  # from each bin to each other
    smoothed = np.einsum("lb,bc->lc", bins, np.exp(-((offsets / _PEAK_WIDTH) ** 2)))
    peak = smoothed.argmax(1)
    weights = bins * (np.abs(offsets[peak]) <= _PEAK_REACH)
    shift = (weights * offsets[peak]).sum(1) / (weights.sum(1) + 1e-12)
    return wrap_degrees(TORSION_CENTRES[peak] + shift)


def letters_of(classes: NDArray[np.integer], alphabet: str) -> str:
    """Spell class numbers as the letters of an alphabet."""
    return np.frombuffer(alphabet.encode(), np.uint8)[classes].tobytes().decode()
