"""Secondary structure, accessibility, contacts and restraints from a raw protein alignment.

Each name is imported when it is first used, so that a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rawmsa_plugin.checking.agreement import check
    from rawmsa_plugin.export.painting import paint
    from rawmsa_plugin.export.writer import write
    from rawmsa_plugin.folding.files import write_models
    from rawmsa_plugin.folding.model import fold, fold_ensemble
    from rawmsa_plugin.measurements.files import read_restraints
    from rawmsa_plugin.msa.pairing import pair
    from rawmsa_plugin.msa.reading import read_alignment, read_alignments, read_target
    from rawmsa_plugin.msa.searching.search import search
    from rawmsa_plugin.predicting.predict import predict
    from rawmsa_plugin.reports.figure import plot
    from rawmsa_plugin.storage.npz import load_prediction, save_prediction

_MODULE_OF = {
    "check": "checking.agreement",
    "fold": "folding.model",
    "fold_ensemble": "folding.model",
    "load_prediction": "storage.npz",
    "paint": "export.painting",
    "pair": "msa.pairing",
    "plot": "reports.figure",
    "predict": "predicting.predict",
    "read_alignment": "msa.reading",
    "read_alignments": "msa.reading",
    "read_restraints": "measurements.files",
    "read_target": "msa.reading",
    "save_prediction": "storage.npz",
    "search": "msa.searching.search",
    "write": "export.writer",
    "write_models": "folding.files",
}
__all__ = [
    "check",
    "fold",
    "fold_ensemble",
    "load_prediction",
    "paint",
    "pair",
    "plot",
    "predict",
    "read_alignment",
    "read_alignments",
    "read_restraints",
    "read_target",
    "save_prediction",
    "search",
    "write",
    "write_models",
]


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
