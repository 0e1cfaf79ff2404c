"""Read every model of a PDB or mmCIF file with gemmi, and of a GRO file or a trajectory with mdtraj."""

import ctypes
import os
import re
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby, islice
from pathlib import Path
from typing import IO, Any

import gemmi
import numpy as np

from rawmsa_hooks import InputError
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.streams import open_text, uncompressed_name
from rawmsa_plugin.structures.atoms import Label, Model, group_residues

SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif", ".gro")
_TRAJECTORY_SUFFIXES = (".xtc", ".trr", ".dcd", ".nc", ".ncdf", ".netcdf", ".mdcrd", ".h", ".xyz")  # .h is .h5
ANGSTROMS_PER_NM = 10
_FRAMES_AT_ONCE = 100
_UNPLACED_FROM = 9999  # CHARMM and XPLOR put an atom without coordinates there, and other programs at the origin
_LEAST_BOX = 10  # A; a smaller cell is a placeholder
_DECIMAL_SERIALS = 100_000
_OPTIONAL_COLUMNS = ("id", "type_symbol", "label_alt_id", "label_asym_id", "label_seq_id")


def structure_suffix(path: Path) -> str:
    """The one of `SUFFIXES` that says how to read a file. A number after it, as in ``.pdb1``, is ignored."""
    suffix = Path(uncompressed_name(path)).suffix.lower().rstrip("0123456789")
    if suffix not in SUFFIXES:
        raise InputError(f"a structure's name must end in one of {', '.join(SUFFIXES)}, compressed or not")
    return suffix


def is_model(path: Path) -> bool:
    """Whether a file is named as a structure or a trajectory."""
    return Path(uncompressed_name(path)).suffix.lower().rstrip("0123456789") in (*SUFFIXES, *_TRAJECTORY_SUFFIXES)


def read_models(path: PathLike) -> Iterator[Model]:
    """Yield each model of a structure file. They may differ in their atoms."""
    suffix = structure_suffix(Path(path))
    reader = _gro_models if suffix == ".gro" else _cif_models if "cif" in suffix else _pdb_models
    found = False
    with open_text(path) as text:
        try:
            for model in reader(text):
                found = True
                yield replace(model, coordinates=_without_unplaced(model.coordinates))
        except InputError:
            raise
        except Exception as error:  # the libraries report a malformed file through many types
            raise InputError(f"not a readable {suffix[1:].upper()} structure ({error})") from error
    if not found:
        raise InputError(f"not a readable {suffix[1:].upper()} structure (it has no atoms)")


def _without_unplaced(coordinates: Floats) -> Floats:
    at_origin = ~coordinates.any(1)
    unplaced = (coordinates >= _UNPLACED_FROM).all(1)
    if at_origin.any():  # a model may be built from the origin, and then that atom has neighbours at a bond's length
        bonded = (np.abs(np.linalg.norm(coordinates, axis=1) - 1.4) < 0.2).any()
        unplaced |= at_origin & (at_origin.sum() > 1 or not bonded)
    return np.where(np.expand_dims(unplaced, 1), np.float32(np.nan), coordinates)


def _pdb_frames(text: IO[str]) -> Iterator[list[str]]:
    """The lines of each model. Trajectory tools end one with END as often as with ENDMDL."""
    lines: list[str] = []
    has_atoms = False
    for line in text:
        record = line[:6].strip()
        if record in ("END", "ENDMDL", "MODEL"):
            if has_atoms:
                yield lines
                lines, has_atoms = [], False
        elif line.startswith(("ATOM", "HETATM", "TER", "CRYST1")):
            lines.append(line)
            has_atoms |= line.startswith(("ATOM", "HETATM"))
    if has_atoms:
        yield lines


def _pdb_models(text: IO[str]) -> Iterator[Model]:
    cell: list[str] = []
    for lines in _pdb_frames(text):
        cell = [line for line in lines if line.startswith("CRYST1")] or cell
        serials = count(1)
        records = [
            _with_serial(line, next(serials)) if line.startswith(("ATOM", "HETATM")) else "TER\n"
            for line in lines
            if not line.startswith("CRYST1")
        ]
        yield from _from_gemmi(gemmi.read_pdb_string("".join(cell[:1] + records), 76, split_chain_on_ter=True))


def _with_serial(line: str, serial: int) -> str:
    """Number an atom anew, in hybrid-36. gemmi gathers atoms by residue, and the numbers restore the file's order."""
    digits = str(serial) if serial < _DECIMAL_SERIALS else np.base_repr(serial - _DECIMAL_SERIALS + 10 * 36**4, 36)
    return f"ATOM  {digits:>5} {line[12:]}"


def atom_site_block(document: gemmi.cif.Document) -> gemmi.cif.Block:
    """The first data block with atoms, which are put in a loop."""
    block = next((each for each in document if each.find_values("_atom_site.Cartn_x")), None)
    if block is None:
        raise InputError("not a readable CIF structure (it has no atoms)")
    block.find_mmcif_category("_atom_site.").ensure_loop()
    return block


def _cif_models(text: IO[str]) -> Iterator[Model]:
    document = gemmi.cif.read_string(text.read())
    block = atom_site_block(document)
    missing = [tag for tag in (f"_atom_site.{name}" for name in _OPTIONAL_COLUMNS) if not block.find_values(tag)]
    block.find_mmcif_category("_atom_site.").loop.add_columns(missing, ".")
    serials = block.find_values("_atom_site.id")
    for place in range(len(serials)):
        serials[place] = str(place + 1)
    return _from_gemmi(gemmi.make_structure_from_block(block))


def _from_gemmi(structure: gemmi.Structure) -> Iterator[Model]:
    cell = structure.cell
    periodic = structure.spacegroup_hm.replace(" ", "") in ("", "P1") and min(cell.a, cell.b, cell.c) >= _LEAST_BOX
    for model in structure:
        records = []
        for part, chain in enumerate(model):
            for residue in chain:
                number, insertion = residue.seqid.num or 0, residue.seqid.icode.strip()
                label = Label(chain.name, residue.segment, number, insertion, residue.name, part)
                records += [(a.serial, label, a.name, a.altloc.strip("\0"), a.pos.tolist()) for a in residue]
        records.sort(key=lambda record: record[0])
        coordinates = np.array([record[4] for record in records], np.float32)
        box = np.array(cell.orth.mat.tolist()).T if periodic else None
        yield Model(group_residues(record[1:4] for record in records), coordinates, box)


def _gro_models(text: IO[str]) -> Iterator[Model]:
    from mdtraj.formats import GroTrajectoryFile

    for _, frames in groupby(_gro_frames(text), key=lambda atoms: [line[:15] for line in atoms[:-1]]):
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            plain = Path(folder, "frames.gro")
            with plain.open("w") as file:  # mdtraj takes only a path, and reads times from titles
                for lines in frames:
                    file.writelines([f"\n{len(lines) - 1}\n", *lines])
            with GroTrajectoryFile(str(plain)) as file:
                topology, (coordinates, _, boxes) = file.topology, file.read()
        residues = group_residues(
            (Label("", "", atom.residue.resSeq, "", atom.residue.name), atom.name, "") for atom in topology.atoms
        )
        for frame, box in zip(coordinates, boxes, strict=True):
            yield Model(residues, ANGSTROMS_PER_NM * frame, _box(box))


def _gro_frames(text: IO[str]) -> Iterator[list[str]]:
    """The lines of each frame's atoms and box."""
    for _title, size in zip(text, text, strict=False):
        if not size.strip():
            return
        lines = list(islice(text, int(size) + 1))
        if len(lines) <= int(size):
            raise InputError(f"the file is cut short: a frame of {int(size)} atoms lacks its last lines")
        yield [*(re.sub(r"^(.{15}).{5}", r"\1    0", line) for line in lines[:-1]), lines[-1].rstrip() + "\n"]


def _box(vectors: Floats | None) -> Floats | None:
    """From nm to A; None for a placeholder."""
    return (
        None
        if vectors is None or ANGSTROMS_PER_NM * vectors.diagonal().min() < _LEAST_BOX
        else ANGSTROMS_PER_NM * vectors
    )


def read_trajectory(path: PathLike, topology: Model) -> Iterator[Model]:
    """Yield each frame of a trajectory in any format of mdtraj's, with the residues of `topology`."""
    import mdtraj

    atoms, bare = len(topology.coordinates), mdtraj.Topology()
    residue = bare.add_residue("UNK", bare.add_chain())
    for _ in range(atoms):
        bare.add_atom("X", mdtraj.element.carbon, residue)
    Path(path).stat()
    try:
        parts = mdtraj.iterload(str(path), _FRAMES_AT_ONCE, top=bare)
        while (part := _quietly_next(parts)) is not None:
            if part.xyz.shape[1] != atoms:
                raise ValueError(f"it has {part.xyz.shape[1]} atoms")
            boxes = [None] * len(part) if part.unitcell_vectors is None else part.unitcell_vectors
            for frame, box in zip(part.xyz, boxes, strict=True):
                yield Model(topology.residues, _without_unplaced(ANGSTROMS_PER_NM * frame), _box(box))
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(f"not a trajectory of the topology's {atoms} atoms ({error})") from error


def _quietly_next(parts: Iterator[Any]) -> Any:
    """mdtraj's DCD reader prints from C to standard output, where our table goes; send that to standard error."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        return next(parts, None)
    finally:
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(output, 1)
        os.close(output)
