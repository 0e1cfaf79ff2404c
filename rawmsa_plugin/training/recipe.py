"""A training run's configuration file."""

import tomllib
from pathlib import Path
from typing import Any, Literal

import msgspec

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import Amount, Config, Count, Positive, Share, Size, Sizes, from_table

SHIPPED_RECIPES = Path(__file__).parent / "recipes"


class ChainWeights(Config, frozen=True, kw_only=True):
    """How much more often a chain is drawn, by the rarest thing that it is labelled with."""

    structure: Positive = 1.0
    disorder: Positive = 1.0
    long_disorder: Positive = 1.0
    topology: Positive = 1.0
    signal_peptide: Positive = 1.0
    membrane: Positive = 1.0


class Sampling(Config, frozen=True, kw_only=True):
    """How batches are drawn.

    Attributes
    ----------
    crops, batches
        A chain goes with the first crop that holds it, or is cut to the last. Each crop has its number of chains.
    subsample
        The share of chains that get a random subset of their rows, often a small one, instead of the first rows.
    unrelated
        The share of chains that get rows of other families added.
    steered, split
        The shares of chains that get simulated measurements, and that are cut in two and joined again as a complex.
    """

    crops: Sizes = (600,)
    batches: Sizes = (1,)
    max_rows: Size = 768
    subsample: Share = 0.0
    unrelated: Share = 0.0
    steered: Share = 0.0
    split: Share = 0.0
    weights: ChainWeights = ChainWeights()

    def __post_init__(self) -> None:
        if len(self.crops) != len(self.batches) or sorted(self.crops) != list(self.crops):
            raise InputError("crops must rise, and each needs its entry in batches")


class Optimization(Config, frozen=True, kw_only=True):
    """The optimiser. The rate rises over `warmup` steps, and falls to nothing over the last `decay` of the run.

    With `average`, the weights that are validated and kept are a running mean over about so many steps. `dropout`
    replaces the network's own rate.
    """

    method: Literal["muon", "adamw", "rmsprop"] = "muon"
    rate: Amount = 2e-3
    weight_decay: Amount = 0.0
    warmup: Count = 50
    decay: Amount = 0.7
    contact_weight: Amount = 1.0
    average: Count = 0
    dropout: Share | None = None


class Recipe(Config, frozen=True, kw_only=True):
    """A run ends at `steps` or after `seconds`, whichever comes first. `network` may be empty when fine-tuning.

    `part` names one part of a trained network to train alone, and to add if it is missing. `recycle` runs
    the pair blocks twice. With `pieces`, each save is also cut into small files.
    """

    network: dict[str, Any] = msgspec.field(default_factory=dict)
    part: str | None = None
    sampling: Sampling = Sampling()
    optimization: Optimization = Optimization()
    seed: Count = 0
    steps: Count | None = None
    seconds: Amount | None = None
    validate_every: Size = 500
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    compile: bool = False
    recycle: bool = False
    pieces: bool = False

    def __post_init__(self) -> None:
        if not (self.steps or self.seconds):
            raise InputError("a recipe needs steps or seconds above 0")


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
