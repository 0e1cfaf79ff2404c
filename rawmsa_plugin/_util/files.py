"""Write files so that they appear whole or not at all."""

import errno
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rawmsa_hooks import InputError

PARTIAL = ".rawmsa-partial-"
PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that takes the place of `path` if the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(target))
    if target.exists() and not target.is_file():  # a pipe or a device, such as /dev/stdout, must not be replaced
        yield target
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{PARTIAL}{uuid.uuid4().hex}{target.suffix}")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Write several files, text as UTF-8. None takes its place until all are written."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(replacing(path)).write_bytes(
                content.encode(errors="backslashreplace") if isinstance(content, str) else content
            )


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write one file in a step that a crash cannot leave half done."""
    write_together({Path(path): content})


def refuse_overwriting(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    """Raise `InputError` if an output is one of the inputs."""
    sources = [Path(path) for path in inputs if path is not None and Path(path).is_file()]
    for output in map(Path, outputs):
        if output.exists() and any(map(output.samefile, sources)):
            raise InputError(f"{output} is an input, and would be overwritten; choose another output")
