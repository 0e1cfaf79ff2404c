"""Build frozen configuration dataclasses from the tables of a TOML or JSON file."""

from dataclasses import MISSING, fields, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from rawmsa_hooks import InputError

_T = TypeVar("_T")


def from_table(kind: type[_T], table: object, place: str) -> _T:
    """Return `kind(**table)`. Unknown keys, missing keys and wrong types are refused, with `place` in the message."""
    if not isinstance(table, dict):
        raise InputError(f"{place} must be a table")
    hints = get_type_hints(kind)
    if unknown := table.keys() - hints.keys():
        raise InputError(f"{place} has no setting {min(unknown)!r}; choose from {', '.join(hints)}")
    for each in fields(kind):  # type: ignore[arg-type]
        if each.name not in table and each.default is MISSING and each.default_factory is MISSING:
            raise InputError(f"{place} needs the setting {each.name!r}")
    return kind(**{key: _convert(hints[key], value, f"{place}.{key}") for key, value in table.items()})


def require_positive(config: object, *names: str) -> None:
    """Refuse a named setting that is 0, or a list that is empty or holds a 0."""
    for name in names:
        value = getattr(config, name)
        if not value or (isinstance(value, tuple) and not all(value)):
            raise InputError(f"{name} must be above 0, not {value}")


def _convert(hint: Any, value: object, place: str) -> object:
    origin, arguments = get_origin(hint), get_args(hint)
    if is_dataclass(hint) and isinstance(hint, type):
        return from_table(hint, value, place)
    if origin is UnionType:  # X | None
        return None if value is None else _convert(arguments[0], value, place)
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_convert(arguments[0], item, place) for item in value)
    if origin is Literal:
        if value not in arguments:
            raise InputError(f"{place} must be one of {', '.join(map(repr, arguments))}, not {value!r}")
        return value
    if type(value) is not (origin or hint) and not (hint is float and type(value) is int):
        raise InputError(f"{place} must be of type {'list' if origin is tuple else hint.__name__}, not {value!r}")
    if isinstance(value, int | float) and not value >= 0:
        raise InputError(f"{place} must be 0 or more, not {value}")
    return value
