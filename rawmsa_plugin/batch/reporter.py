"""The one way in which commands with many inputs tell the user what became of each."""

import sys
from collections.abc import Callable, Collection, Iterator

from tqdm import tqdm

from rawmsa_hooks import RawMsaError
from rawmsa_plugin._util.messages import describe, printable


def say(message: str) -> None:
    """Print one line on standard error, clear of any progress bar."""
    tqdm.write(f"rawmsa: {printable(message)}", sys.stderr)


def naming_source(source: object, cause: str) -> str:
    """A cause that names its input."""
    return cause if str(source) in cause else f"{source}: {cause}"


def progress[Input](items: Iterator[Input] | Collection[Input], total: int, unit: str) -> Iterator[Input]:
    """Show a bar on a terminal, if there is more than one item."""
    return iter(tqdm(items, total=total, unit=unit, disable=None if total > 1 else True))


class Reporter:
    """A failed input gets one line, stops nothing else, and makes the exit status 1."""

    def __init__(self) -> None:
        self.failures = 0

    @property
    def exit_status(self) -> int:
        """1 if any input failed, and else 0."""
        return int(self.failures > 0)

    def fail(self, message: str) -> None:
        """Report one failed input."""
        self.failures += 1
        say(f"error: {message}")

    def each[Input, Result](
        self, inputs: Collection[Input], work: Callable[[Input], Result], unit: str
    ) -> Iterator[Result]:
        """Yield the result of the work on each input that does not fail."""
        for source in progress(inputs, len(inputs), unit):
            try:
                result = work(source)
            except (RawMsaError, OSError) as error:
                self.fail(naming_source(source, describe(error)))
            else:
                yield result
