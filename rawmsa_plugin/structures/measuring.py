"""DSSP states and accessible areas of the query's residues, by mdtraj."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import mdtraj
import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks import InputError, Site
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.datasets.chains import UNKNOWN
from rawmsa_plugin.structures.sites import NAME_OF

_BACKBONE = ("N", "CA", "C")
_LONGEST_PEPTIDE_BOND = 2.5
_FRAMES_AT_ONCE = 100
_OXYGEN_NAMES = {"OC1": "O", "OT1": "O", "O1": "O"}  # force fields' names at the C-terminus


def backbone_of(coordinates: Floats, sites: Mapping[int, Site], length: int) -> Floats:
    """From atoms x 3 coordinates, L x 3 x 3 of N, CA and C; NaN for a residue that lacks any."""
    backbone = np.full((length, 3, 3), np.nan, np.float32)
    for residue, site in sites.items():
        if all(name in site.atoms for name in _BACKBONE):
            backbone[residue] = coordinates[[site.atoms[name] for name in _BACKBONE]]
    return backbone


def has_side_chains(sites: Mapping[int, Site]) -> bool:
    """Whether most residues that should have atoms past CB do."""
    large = [site for site in sites.values() if site.letter not in "GAX"]
    return 2 * sum(any(name[1:2] == "G" for name in site.atoms) for site in large) >= len(large)


def measure(frames: Floats, sites: Mapping[int, Site], length: int) -> tuple[NDArray[np.str_], Floats]:
    """From frames x atoms x 3 coordinates in A, return frames x L DSSP states and areas in A^2 of the chain alone.

    A residue without a backbone has the state `UNKNOWN`. Hydrogens are left out.
    """
    backbone = backbone_of(frames[0], sites, length)
    residues = np.flatnonzero(np.isfinite(backbone[:, 0, 0])).tolist()
    states, areas = np.full((len(frames), length), UNKNOWN), np.zeros((len(frames), length), np.float32)
    if not residues:
        return states, areas
    topology, indices = mdtraj.Topology(), []
    for before, residue in pairwise([-1, *residues]):
        if before < 0 or np.linalg.norm(backbone[before, 2] - backbone[residue, 0]) > _LONGEST_PEPTIDE_BOND:
            chain = topology.add_chain()  # so that DSSP sees the break
        added = topology.add_residue(NAME_OF.get(sites[residue].letter, "UNK"), chain)
        for name, index in sites[residue].atoms.items():
            if name[0] in "CNOSP":
                topology.add_atom(_OXYGEN_NAMES.get(name, name), mdtraj.element.get_by_symbol(name[0]), added)
                indices.append(index)
    trajectory = mdtraj.Trajectory(frames[:, indices] / 10, topology)
    if any(len(np.unique(frame.round(3), axis=0)) < len(frame) for frame in trajectory.xyz):  # mdtraj would abort
        raise InputError("two atoms lie at the same place")
    found = mdtraj.compute_dssp(trajectory, simplified=False)
    states[:, residues] = np.where(np.isin(found, (" ", "NA")), "C", found)
    areas[:, residues] = [
        100 * mdtraj.shrake_rupley(frame, n_sphere_points=240, mode="residue")[0] for frame in trajectory
    ]
    return states, areas


def read_trajectory(path: PathLike, atoms: int) -> Iterator[Floats]:
    """Yield frames x atoms x 3 coordinates in A from a trajectory in any format of mdtraj's."""
    topology = mdtraj.Topology()
    residue = topology.add_residue("UNK", topology.add_chain())
    for _ in range(atoms):
        topology.add_atom("X", mdtraj.element.carbon, residue)
    Path(path).stat()
    try:
        parts = mdtraj.iterload(str(path), _FRAMES_AT_ONCE, top=topology)
        while (part := _quietly_next(parts)) is not None:
            if part.xyz.shape[1] != atoms:
                raise ValueError(f"it has {part.xyz.shape[1]} atoms")
            yield 10 * part.xyz
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(f"{path}: not a trajectory of the topology's {atoms} atoms ({error})") from error


def _quietly_next(parts: Iterator[mdtraj.Trajectory]) -> mdtraj.Trajectory | None:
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
