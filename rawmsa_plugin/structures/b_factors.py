"""Read the B-factors of a PDB or mmCIF file; or replace them, and leave the rest of it as it is."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import gemmi

from rawmsa_plugin._util.streams import open_text
from rawmsa_plugin.structures.files import atom_site_block

_OCCUPANCY, _B_FACTOR = slice(54, 60), slice(60, 66)  # columns of a PDB file


def read_b_factors(path: Path) -> list[float]:
    """Those of the first model's atoms, in a file that lists its residues one after another."""
    return [each.atom.b_iso for each in gemmi.read_structure(str(path))[0].all()]


def with_b_factors(path: Path, is_cif: bool, values: Iterable[float]) -> str:
    """Return the file's text with a value for each atom of each model, in the file's order."""
    with open_text(path) as text:
        return _cif(text.read(), values) if is_cif else "".join(_pdb_lines(text, iter(values)))


def _pdb_lines(lines: Iterable[str], values: Iterator[float]) -> Iterator[str]:
    for line in lines:
        if line.startswith(("ATOM", "HETATM")):
            record = line.rstrip("\n").ljust(_B_FACTOR.stop)
            occupancy = record[_OCCUPANCY] if record[_OCCUPANCY].strip() else "  1.00"
            yield f"{record[: _OCCUPANCY.start]}{occupancy}{_six_columns(next(values))}{record[_B_FACTOR.stop :]}\n"
        elif not line.startswith("ANISOU"):  # these would contradict the new values
            yield line


def _six_columns(value: float) -> str:
    return f"{value:6.2f}"[:6]


def _cif(text: str, values: Iterable[float]) -> str:
    document = gemmi.cif.read_string(text)
    block, tag = atom_site_block(document), "_atom_site.B_iso_or_equiv"
    if not block.find_values(tag):
        block.find_mmcif_category("_atom_site.").loop.add_columns([tag], "0")
    column = block.find_values(tag)
    for place, value in enumerate(values):
        column[place] = f"{value:.3f}"
    block.find_mmcif_category("_atom_site_anisotrop.").erase()
    return document.as_string()
