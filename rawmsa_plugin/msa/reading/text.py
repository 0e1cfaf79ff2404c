"""Stream a file as numbered pieces of text."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading import limits

_CHARACTERS_AT_ONCE = 1 << 20
_PASTED = {0xFEFF: None, 0x200B: None, 0xA0: " "}  # invisible marks that come with text from web pages


class Piece(NamedTuple):
    """UTF-8 text with LF line ends, and the number of its first line."""

    line: int
    data: bytes


class Text:
    """An open file, read in pieces. `head` is its beginning, from which the format is told."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self.head = self._read()

    def _read(self) -> bytes:
        text = self._text.read(_CHARACTERS_AT_ONCE)
        return (text if text.isascii() else text.translate(_PASTED)).encode()

    def pieces(self, boundary: bytes = b"\n") -> Iterator[Piece]:
        """Yield the whole text, cut only after the newline of a `boundary`."""
        line, size, pending = 1, 0, self.head
        while more := self._read():
            pending, size = pending + more, size + len(more)
            if size > limits.MAX_BYTES:
                raise InputError(f"the file unpacks to over {limits.MAX_BYTES >> 30} GB, which is the limit")
            if cut := pending.rfind(boundary) + 1:
                yield Piece(line, pending[:cut])
                line += int(np.count_nonzero(np.frombuffer(pending, np.uint8, cut) == ord("\n")))
                pending = pending[cut:]
            elif len(pending) > limits.MAX_RECORD_BYTES:
                raise InputError(f"line {line}: a row is over {limits.MAX_RECORD_BYTES >> 20} MB, which is the limit")
        yield Piece(line, pending)

    def whole(self) -> bytes:
        """The whole text at once, for the formats that are not read by rows."""
        content = bytearray(self.head)
        while more := self._read():
            content += more
            if len(content) > limits.MAX_WHOLE_BYTES:
                raise InputError(f"the file unpacks to over {limits.MAX_WHOLE_BYTES >> 30} GB, which is the limit")
        return bytes(content)

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Yield each line and its number."""
        for line, data in self.pieces():
            yield from enumerate(data.splitlines(), line)
