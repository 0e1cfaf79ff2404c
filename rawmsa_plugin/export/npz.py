"""Our stored prediction, and the four arrays that trRosetta's folding scripts read."""

import io
from typing import Any

import numpy as np

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin.export.common import lacks_distributions
from rawmsa_plugin.storage.npz import prediction_bytes


def _trrosetta(request: ExportRequest) -> bytes:
    found = request.prediction.require_contacts().arrays()
    if "dist" not in found:
        raise lacks_distributions("trrosetta")
    length = len(request.prediction.sequence)
    arrays: dict[str, Any] = {}
    for name, bins in PAIR_BINS.items():  # with all its mass in bin 0, an absent angle makes no restraint
        arrays[name] = found.get(name, np.broadcast_to(np.eye(bins, dtype=np.float32)[0], (length, length, bins)))
    arrays["dist"] = arrays["dist"].copy()
    arrays["dist"][..., -1] += 1e-8  # the scripts divide by the last bin
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


FORMATS = (
    ExportFormat(
        name="npz",
        suffix=".npz",
        description="the whole prediction, for loading back",
        needs=(),
        complexes=True,
        render=lambda request: prediction_bytes(request.prediction),
    ),
    ExportFormat(
        name="trrosetta",
        suffix=".trrosetta.npz",
        description="dist, omega, theta and phi, for trRosetta's folding scripts",
        needs=("contacts",),
        render=_trrosetta,
        caution="distances to a glycine are to its CA, where trRosetta assumes a virtual CB",
    ),
)
