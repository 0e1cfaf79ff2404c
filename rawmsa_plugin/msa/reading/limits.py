"""What the readers accept, and how much of it they keep."""

MAX_LENGTH = 50_000
"""Residues of the query."""
MAX_BYTES = 16 << 30
"""Of one file, unpacked."""
MAX_WHOLE_BYTES = 2 << 30
"""Of a file that is held in memory: JSON, an archive, or a list of sequences."""
MAX_RECORD_BYTES = 4 << 20
"""Of one row, with its gaps and insertions."""
KEPT_ROWS = 1 << 17
KEPT_CELLS = 1 << 27
KEPT_TEXT_BYTES = 1 << 29
"""Past any of these three, every second row is kept, then every fourth, and so on."""
