"""The guard that every write passes: no output replaces what the current call reads, or a stranger's file."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from rawmsa_hooks import InputError

PathLike = str | os.PathLike[str]
_SIGNATURE_BYTES = 2048
_inputs: ContextVar[frozenset[tuple[int, int]]] = ContextVar("inputs", default=frozenset())


def _identity(path: PathLike) -> tuple[int, int] | None:
    """What a regular file is known by, whichever link or spelling leads to it."""
    if not os.path.isfile(path):  # noqa: PTH113, since this one raises no error for an impossible name
        return None
    status = Path(path).stat()
    return status.st_dev, status.st_ino


@contextmanager
def protecting(inputs: Iterable[PathLike | None]) -> Iterator[None]:
    """Within the block, refuse to write to any of these files."""
    identities = (_identity(path) for path in inputs if path is not None)
    token = _inputs.set(_inputs.get() | {each for each in identities if each is not None})
    try:
        yield
    finally:
        _inputs.reset(token)


def is_protected(path: PathLike) -> bool:
    """Whether the current call reads this file."""
    return _identity(path) in _inputs.get()


def refuse_overwriting(*outputs: PathLike | None) -> None:
    """Raise `InputError` if an output is an input. Writing checks this too; call it to fail before long work."""
    for output in outputs:
        if output is not None and is_protected(output):
            raise InputError(f"{output} is an input, and would be overwritten; choose another output")


def refuse_foreign(path: Path, signature: str) -> None:
    """Raise `InputError` if a file whose name we chose exists, and its start does not match the pattern of ours."""
    refuse_overwriting(path)
    if path.is_file() and not starts_as(path, signature):
        raise InputError(f"{path} was not written by rawmsa, and would be overwritten; move it, or use another folder")


def starts_as(path: Path, signature: str) -> bool:
    """Whether there is such a file, and its start matches the pattern."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(signature.encode(), file.read(_SIGNATURE_BYTES), re.DOTALL))
