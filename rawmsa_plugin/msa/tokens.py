"""The networks' alphabet: 0-19 are the amino acids, 20 is a gap or any other letter, 21 pads a batch."""

import numpy as np
from numpy.typing import NDArray

LETTERS = "ARNDCQEGHILKMFPSTWYV"
GAP, PAD = 20, 21

Tokens = NDArray[np.uint8]

_PERCENT = (8.3, 5.5, 4.1, 5.5, 1.4, 3.9, 6.7, 7.1, 2.3, 5.9, 9.7, 5.8, 2.4, 3.9, 4.7, 6.6, 5.4, 1.1, 2.9, 6.8)
BACKGROUND = np.array(_PERCENT, np.float32) / 100
"""The amino acids' shares of Swiss-Prot."""

_READ_AS = {"B": "D", "Z": "E", "J": "L"}  # as MMseqs2 wrote the training alignments; it made U and O unknown
_AS_MMSEQS_WRITES = str.maketrans(_READ_AS | {"U": "X", "O": "X"})
_TOKEN_OF = {letter: LETTERS.index(_READ_AS.get(letter, letter)) for letter in [*LETTERS, *_READ_AS]}
_TABLE = bytes(_TOKEN_OF.get(chr(code), GAP) for code in range(256))


def tokenize(letters: NDArray[np.uint8]) -> Tokens:
    """Turn ASCII codes into tokens of the same shape."""
    return np.frombuffer(bytearray(letters.tobytes()).translate(_TABLE), np.uint8).reshape(letters.shape)


def same_protein(first: str, second: str) -> bool:
    """Whether two sequences are equal, but for the rare letters that MMseqs2 replaces."""
    return first.translate(_AS_MMSEQS_WRITES) == second.translate(_AS_MMSEQS_WRITES)
