"""Where weights are."""

from importlib.resources import files
from pathlib import Path

SHIPPED = Path(str(files("rawmsa_weights")))
RUN_MODEL = "model.safetensors"


def weights_file(name: str) -> Path:
    """The file that a shipped checkpoint's name, a training run's folder or a path stands for."""
    if Path(name).name == name and (shipped := SHIPPED / f"{name}.safetensors").exists():
        return shipped
    return Path(name) / RUN_MODEL if Path(name).is_dir() else Path(name)
