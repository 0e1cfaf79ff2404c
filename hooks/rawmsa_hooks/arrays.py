"""What all features share: described arrays, their validation, their mean, and their provenance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from rawmsa_hooks.scales import Floats

_ROUNDING = 1e-3  # how far a value may lie outside its bounds


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What one run of one model used, and what it wants the user to be told.

    Attributes
    ----------
    model
        The model's or provider's name.
    query_name, query_row
        The query's name, and its place among the rows of its source, from 0.
    rows_read, rows_kept, effective_depth
        The rows of the source, those that the model used, and their number with near-copies counted once.
        The last two are None for a provider that does not tell them.
    cautions
        Sentences for the user.
    domains
        The first residue, from 0, and the end of each domain that was predicted from its own rows.
    chains
        In a complex, the chain that the run describes, from 0, or the two chains of its interface.
    """

    model: str
    query_name: str
    query_row: int
    rows_read: int
    rows_kept: int | None = None
    effective_depth: float | None = None
    cautions: tuple[str, ...] = ()
    domains: tuple[tuple[int, int], ...] = ()
    chains: tuple[int, ...] = ()


def plain_mean(members: Sequence[Floats]) -> Floats:
    """The mean of probabilities, or of other values on a line."""
    return np.asarray(sum(members) / len(members))


def circular_mean(members: Sequence[Floats]) -> Floats:
    """The mean of angles in degrees."""
    return np.angle(np.exp(1j * np.radians(np.stack(members))).sum(axis=0), deg=True)


@dataclass(frozen=True)
class ArraySpec:
    """One array of a feature.

    Attributes
    ----------
    shape
        ``"L"`` stands for the number of residues.
    bounds
        The least and the greatest value.
    mean
        How the arrays of several models are averaged.
    classes
        For a residue's probabilities of named classes, the names. Each becomes a column of the residue table.
    """

    shape: tuple[int | str, ...]
    bounds: tuple[float, float] = (0, 1)
    mean: Callable[[Sequence[Floats]], Floats] = plain_mean
    classes: Sequence[str] = ()


def described(*shape: int | str, **details: Any) -> dict[str, ArraySpec]:
    """The metadata of a dataclass field that holds an array. The arguments are those of `ArraySpec`."""
    return {"array": ArraySpec(shape, **details)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Feature:
    """Arrays over the residues of a target.

    Attributes
    ----------
    provenance
        One entry for each run that went into the arrays. The host fills it in if the provider does not.
    chain_lengths
        The length of each chain, if there are several.
    """

    provenance: tuple[Provenance, ...] = ()
    chain_lengths: tuple[int, ...] = ()

    @classmethod
    def specs(cls) -> dict[str, ArraySpec]:
        """The description of each array by its name, the required one first."""
        return {each.name: each.metadata["array"] for each in fields(cls) if each.metadata}

    def arrays(self) -> dict[str, Floats]:
        """The arrays that are present, by name."""
        arrays = {name: getattr(self, name) for name in self.specs()}
        return {name: array for name, array in arrays.items() if array is not None}

    def derived(self, sequence: str) -> Mapping[str, Floats | str | None]:
        """Values that follow from the arrays, and are stored and tabulated beside them."""
        return {}

    def validate(self, length: int) -> None:
        """Raise `ValueError` unless the arrays describe `length` residues."""
        arrays, specs = self.arrays(), self.specs()
        required = next(iter(specs))
        for name, array in ({required: None} | arrays).items():
            if not isinstance(array, np.ndarray) or array.dtype.kind not in "fiub":
                raise ValueError(f"{name} is not a NumPy array of numbers")
            shape = tuple(length if size == "L" else size for size in specs[name].shape)
            if array.shape != shape:
                raise ValueError(f"{name} has shape {array.shape}, where {length} residues need {shape}")
            low, high = specs[name].bounds
            if not (array.min() >= low - _ROUNDING and array.max() <= high + _ROUNDING):
                raise ValueError(f"{name} has values that are not numbers from {low} to {high}")

    @classmethod
    def average(cls, members: Sequence[Self]) -> Self:
        """The mean over several models or alignments. An optional array is kept only if every member has it."""
        if len(members) == 1:
            return members[0]
        means: dict[str, Any] = {}
        for name, spec in cls.specs().items():
            arrays = [getattr(member, name) for member in members]
            if all(array is not None for array in arrays):
                means[name] = spec.mean(arrays).astype(np.float32, copy=False)
        provenance = tuple(run for member in members for run in member.provenance)
        return cls(provenance=provenance, chain_lengths=members[0].chain_lengths, **means)
