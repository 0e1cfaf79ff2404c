"""Write files so that they appear whole or not at all, and never in the place of an input."""

import errno
import os
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from rawmsa_plugin._util.guard import PathLike, refuse_overwriting

_PARTIAL = ".rawmsa-partial-"
_DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")
_STANDARD_STREAMS = {"/dev/stdout": 1, "/dev/stderr": 2}


def _descriptor(path: Path) -> int | None:
    """The open file of this process that a path such as /dev/stdout stands for."""
    numbered = _DESCRIPTOR_PATH.fullmatch(str(path))
    return int(numbered[1]) if numbered else _STANDARD_STREAMS.get(str(path))


def is_stream(path: Path) -> bool:
    """Whether a path names a pipe, a device or an open file, which is written to and not replaced."""
    return _descriptor(path) is not None or (path.exists() and not path.is_file() and not path.is_dir())


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that takes the place of `path` if the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
    refuse_overwriting(target)
    with (_appending if is_stream(target) else _renaming)(target) as partial:
        yield partial


@contextmanager
def _renaming(target: Path) -> Iterator[Path]:
    suffix, target = target.suffix, target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_PARTIAL}{os.getpid()}-{uuid.uuid4().hex}{suffix}")
    try:
        existed = target.exists()
        if existed:
            partial.touch(0o600)  # a private file stays private while it is written
        yield partial
        if existed:
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _appending(target: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        partial = Path(folder, f"content{target.suffix}")
        yield partial
        sys.stdout.flush()
        descriptor = _descriptor(target)
        stream = target.open("ab") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")
        with stream, partial.open("rb") as content:
            shutil.copyfileobj(content, stream)


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Write several files, text as UTF-8. None takes its place until all are written."""
    with ExitStack() as stack:
        for path, content in contents.items():
            data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
            stack.enter_context(replacing(path)).write_bytes(data)


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write one file in a step that a crash cannot leave half done."""
    write_together({Path(path): content})


def remove_abandoned(folder: Path, before: float) -> None:
    """Remove the half-written files that processes which have since ended left in a folder before that time."""
    for path in folder.glob(f"{_PARTIAL}*"):
        owner = re.match(r"(\d+)-", path.name.removeprefix(_PARTIAL))
        with suppress(FileNotFoundError):  # another run has just finished it
            if path.stat().st_mtime < before and not (owner and psutil.pid_exists(int(owner[1]))):
                path.unlink()
