"""Open users' files, whether or not they are compressed."""

import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from rawmsa_hooks import InputError
from rawmsa_plugin._util.guard import PathLike

COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def uncompressed_name(path: Path) -> str:
    """The file's name without a last suffix such as ``.gz``."""
    return path.stem if path.suffix.lower() in COMPRESSED else path.name


def stem(path: Path) -> str:
    """The file's name without its compression and its last suffix. Other dots stay, as does a version such as .2."""
    return re.sub(r"(?i)(?<=.)\.[a-z][a-z0-9]*$", "", uncompressed_name(path))


@contextmanager
def open_text(source: PathLike | IO[bytes], errors: str = "replace") -> Iterator[IO[str]]:
    """Read a path or a binary stream as text with LF line ends. Compression is told from the content."""
    stream: Any = Path(source).open("rb") if isinstance(source, str | os.PathLike) else source  # noqa: SIM115
    with stream:
        unpacked = io.BufferedReader(_Unpacked(stream))
        yield io.TextIOWrapper(unpacked, json.detect_encoding(unpacked.peek(4)[:4]), errors)


class _Unnamed(io.BufferedReader):
    """xopen would trust a name's suffix over the content."""

    name = ""


class _Unpacked(io.RawIOBase):
    """A stream through xopen, with one type of error for the many that the codecs raise."""

    def __init__(self, stream: Any) -> None:
        self._stream: Any = xopen(_Unnamed(stream), "rb", threads=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise InputError(f"the data is damaged or cut short ({error})") from error


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of a file before any `InputError` of the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
