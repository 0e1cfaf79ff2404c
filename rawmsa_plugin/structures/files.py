"""Read PDB, mmCIF and GROMACS coordinate files, plain or gzipped."""

import gzip
import warnings
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import biotite.structure as struc
from biotite import InvalidFileError
from biotite.structure.io import gro, pdb, pdbx

from rawmsa_hooks import InputError, Site
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.structures.mapping import map_query
from rawmsa_plugin.structures.sites import Residue, protein_chains

SUFFIXES = (".pdb", ".ent", ".cif", ".mmcif", ".gro")


@dataclass(frozen=True)
class Structure:
    """Every model of a file, the query's residues in it, and its number of protein chains."""

    models: struc.AtomArrayStack
    sites: dict[int, Site]
    chains: int


def read_structure(path: PathLike, sequence: str, chain: str | None = None) -> Structure:
    """Read a structure and find the query in it. Of alternate locations, the first is taken."""
    path = Path(path)
    try:
        models = _read_models(path)
        chains = protein_chains(_residues(models[0]))
        return Structure(models, map_query(sequence, chains, chain), len(chains))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_models(path: Path) -> struc.AtomArrayStack:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not suffix.startswith(SUFFIXES):
        raise InputError(f"a structure's name must end in one of {', '.join(SUFFIXES)}, with or without .gz")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", errors="replace") as text:
        try:
            with warnings.catch_warnings(action="ignore"):  # about guessed elements and absent optional fields
                if suffix == ".gro":
                    return gro.GROFile.read(text).get_structure()
                module, file = (pdbx, pdbx.CIFFile.read(text)) if "cif" in suffix else (pdb, pdb.PDBFile.read(text))
                try:
                    return module.get_structure(file)
                except InvalidFileError:  # models whose atoms differ make no stack
                    return struc.stack([module.get_structure(file, model=1)])
        except Exception as error:  # biotite reports a malformed file through many types
            raise InputError(f"not a readable {suffix[1:].upper()} structure ({error})") from error


def _residues(atoms: struc.AtomArray) -> list[Residue]:
    names = atoms.atom_name.tolist()
    return [
        Residue(
            str(atoms.chain_id[start]),
            int(atoms.res_id[start]),
            str(atoms.ins_code[start]),
            str(atoms.res_name[start]),
            dict(zip(names[start:stop], range(start, stop), strict=True)),
        )
        for start, stop in pairwise(struc.get_residue_starts(atoms, add_exclusive_stop=True).tolist())
    ]
