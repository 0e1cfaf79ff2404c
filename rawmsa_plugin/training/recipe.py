"""A training run's configuration file."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import from_table, require_positive

SHIPPED_RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How batches are drawn.

    Attributes
    ----------
    crops, batches
        A chain goes with the first crop that holds it, or is cut to the last. Each crop has its number of chains.
    subsample
        The share of chains that get a random subset of their rows, often a small one, instead of the first rows.
    unrelated
        The share of chains that get rows of other families added.
    """

    crops: tuple[int, ...] = (600,)
    batches: tuple[int, ...] = (1,)
    max_rows: int = 768
    subsample: float = 0.0
    unrelated: float = 0.0

    def __post_init__(self) -> None:
        require_positive(self, "crops", "batches", "max_rows")
        if len(self.crops) != len(self.batches) or sorted(self.crops) != list(self.crops):
            raise InputError("crops must rise, and each needs its entry in batches")


@dataclass(frozen=True, kw_only=True)
class Optimization:
    """The optimiser. The rate rises over `warmup` steps, and falls to nothing over the last `decay` of the run."""

    method: Literal["muon", "adamw", "rmsprop"] = "muon"
    rate: float = 2e-3
    weight_decay: float = 0.0
    warmup: int = 50
    decay: float = 0.7
    contact_weight: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A run ends at `steps` or after `seconds`, whichever comes first. `network` may be empty when fine-tuning.

    `part` names one part of a trained network to train alone, and to add if it is missing.
    """

    network: dict[str, Any] = field(default_factory=dict)
    part: str | None = None
    sampling: Sampling = field(default_factory=Sampling)
    optimization: Optimization = field(default_factory=Optimization)
    seed: int = 0
    steps: int | None = None
    seconds: float | None = None
    validate_every: int = 500
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    compile: bool = False

    def __post_init__(self) -> None:
        if not (self.steps or self.seconds) or self.validate_every < 1:
            raise InputError("a recipe needs steps or seconds above 0, and validate_every of 1 or more")


def read_recipe(name_or_path: str) -> Recipe:
    """Read a TOML file, or a shipped recipe by its name."""
    shipped = {path.stem: path for path in sorted(SHIPPED_RECIPES.glob("*.toml"))}
    path = shipped.get(name_or_path, Path(name_or_path))
    if not path.exists():
        raise InputError(f"{name_or_path}: no such file or shipped recipe; the recipes are {', '.join(shipped)}")
    try:
        return from_table(Recipe, tomllib.loads(path.read_text("utf-8-sig")), "recipe")
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
