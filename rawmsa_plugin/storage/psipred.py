"""Read secondary structure in PSIPRED's vertical format."""

import numpy as np

from rawmsa_hooks import InputError, SecondaryStructure
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import naming, open_text
from rawmsa_plugin.msa.reading.query import first_difference


def read_ss2(path: PathLike, sequence: str) -> SecondaryStructure:
    """Read the probabilities of coil, helix and strand. The file's residues must be the sequence."""
    letters, rows = "", []
    with naming(path), open_text(path) as text:
        for number, line in enumerate(text, 1):
            if line.strip() and not line.startswith("#"):
                try:
                    _, letter, _, coil, helix, strand = line.split()
                    rows.append([float(helix), float(strand), float(coil)])
                except ValueError:
                    raise InputError(f"line {number}: {line.strip()[:40]!r} is no row of an .ss2 file") from None
                letters += letter.upper()
        if letters != sequence:
            raise InputError(f"the query and the file's sequence differ {first_difference(sequence, letters)}")
    scores = np.array(rows, np.float32).clip(min=1e-6)
    return SecondaryStructure(ss3=scores / scores.sum(1, keepdims=True))
