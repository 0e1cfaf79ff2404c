"""What a user may ask of the folder, and how its files are named and known. This imports no PyTorch."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from rawmsa_hooks import InputError, Prediction, Selection
from rawmsa_plugin._util.extras import require

MAX_LENGTH, MOST_MODELS = 3000, 100
MODEL_SUFFIXES, ERRORS_SUFFIX = (".pdb", ".cif", ".mmcif"), ".pae.json"
MODEL_SIGNATURE = r".*(REMARK 999 folded by rawmsa|_software.name\s+rawmsa-plugin)"
"""What the start of each of our models holds."""


@dataclass(frozen=True, kw_only=True)
class FoldOptions:
    """The arguments of `fold_ensemble`, checked; and for a folder of models, their suffix."""

    models: int = 1
    backbone: bool = False
    relax: bool = False
    selection: Selection | None = None
    provider: str = "restraints"
    suffix: str = ".pdb"

    def __post_init__(self) -> None:
        if not 1 <= self.models <= MOST_MODELS:
            raise InputError(f"an ensemble has 1 to {MOST_MODELS} models, not {self.models}")
        if self.relax and self.backbone:
            raise InputError("a force field needs side chains, so a model of the backbone alone cannot be relaxed")
        if self.relax:
            require("openmm")


def check_model_path(path: Path) -> None:
    """Refuse a name that does not say which format to write."""
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise InputError(f"{path}: a model's name must end in .pdb or .cif")


def errors_path(model: Path) -> Path:
    """Where a model's expected errors are written."""
    return model.with_suffix(ERRORS_SUFFIX)


def contacts_checksum(prediction: Prediction) -> str:
    """What a model's file says of its prediction, so that a report can tell whether the two belong together."""
    return f"contacts {zlib.crc32(prediction.require_contacts().contact.tobytes()):08x}"
