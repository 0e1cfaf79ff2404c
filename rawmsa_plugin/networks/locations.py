"""Where weights are."""

import hashlib
from importlib.resources import files
from pathlib import Path

SHIPPED = Path(str(files("rawmsa_weights")))
RUN_MODEL = "model.safetensors"


def weights_file(name: str) -> Path:
    """The file that a shipped checkpoint's name, a training run's folder or a path stands for."""
    if Path(name).name == name and (shipped := SHIPPED / f"{name}.safetensors").exists():
        return shipped
    return Path(name) / RUN_MODEL if Path(name).is_dir() else Path(name)


def checkpoint_files(weights: Path) -> tuple[Path, Path]:
    """The weights and their description."""
    return weights, weights.with_suffix(".json")


def checkpoint_stamp(weights: Path) -> str:
    """A short text that changes when the weights or their description do."""
    changed = weights.stat().st_mtime_ns
    description = weights.with_suffix(".json")
    content = description.read_bytes() if description.exists() else b""
    return hashlib.sha256(b"%d %s" % (changed, content)).hexdigest()[:12]
