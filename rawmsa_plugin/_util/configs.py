"""Typed configuration from the tables of a TOML or JSON file, by msgspec."""

from typing import Annotated

import msgspec

from rawmsa_hooks import InputError

Count = Annotated[int, msgspec.Meta(ge=0)]
Size = Annotated[int, msgspec.Meta(ge=1)]
Sizes = Annotated[tuple[Size, ...], msgspec.Meta(min_length=1)]
Amount = Annotated[float, msgspec.Meta(ge=0)]
Positive = Annotated[float, msgspec.Meta(gt=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of every configuration. Unknown keys are refused."""


def from_table[T](kind: type[T], table: object, place: str) -> T:
    """Return the table as that type. A refusal names the key, starting from `place`."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, key = str(error).partition(" - at `$")
        raise InputError(f"{place}{key.rstrip('`')}: {cause}") from None
