"""The networks of the folder can be trained again."""

import biotite.structure as struc
import numpy as np
import pyarrow.parquet as pq
import pytest
from biotite.structure.io import load_structure

from rawmsa_plugin.datasets.parquet import write_chains
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.structures.amino_acids import chi_atoms


@pytest.fixture
def side_chains(chain, example, tmp_path):
    """The example's crystal structure, once for training and once for validation."""
    seen = np.flatnonzero(chain.observed)
    part = chain.cut(chain.alignment.letters[:1, seen[0] : seen[-1] + 1], slice(seen[0], seen[-1] + 1))
    chi = np.full((part.alignment.length, 4), -128, np.int8)
    for row, letter, residue in zip(
        chi, part.alignment.sequence, struc.residue_iter(load_structure(example.pdb)), strict=True
    ):
        for level, names in enumerate(chi_atoms(letter)):
            if set(names) <= set(residue.atom_name):
                row[level] = (
                    np.degrees(struc.dihedral(*(residue.coord[residue.atom_name == name][0] for name in names))) / 2
                )
    write_chains([part, part], path := tmp_path / "chi.parquet")
    table = pq.read_table(path, columns=["id", "sequence", "backbone"])
    pq.write_table(table.append_column("chi", [[chi.tobytes()] * 2]).append_column("split", [["train", "valid"]]), path)
    return path


def losses(folder):
    return np.loadtxt(folder / "curves.csv", delimiter=",", skiprows=1, ndmin=2)[:, -1]


def test_the_rotamers_learn_from_crystals_and_then_from_folded_models(rawmsa, side_chains, dataset, tmp_path):
    assert rawmsa("train", "rotamers", side_chains, "-o", tmp_path / "a", "--steps", 1).status == 0
    assert rawmsa("train", "rotamers", side_chains, "-o", tmp_path / "a", "--steps", 30).status == 0
    assert losses(tmp_path / "a")[-1] < losses(tmp_path / "a")[0] - 0.2
    datasets = side_chains, dataset, "--train", "train"
    done = rawmsa(
        "train", "rotamers-folded", *datasets, "--start-from", tmp_path / "a", "-o", tmp_path / "b", "--steps", 20
    )
    assert done.status == 0
    assert len([*(tmp_path / "b" / "labels").iterdir()]) == 11  # the first stretch lacks coordinates
    assert losses(tmp_path / "b")[0] < losses(tmp_path / "a")[0]


def test_the_refiner_learns_and_keeps_its_examples(rawmsa, dataset, tmp_path):
    assert "predicting and folding" in rawmsa("train", "refiner", dataset, "-o", tmp_path, "--steps", 1).err
    assert "predicting and folding" not in rawmsa("train", "refiner", dataset, "-o", tmp_path, "--steps", 40).err
    assert losses(tmp_path)[-1] < losses(tmp_path)[0]
    general = load_checkpoint(tmp_path / "model.safetensors").ramachandran[0]
    assert general[11, 13] < 1 < 8 < general[27, 9]  # a helix, and phi 95 with psi -85


def test_they_are_no_models_for_predict(rawmsa, short_file, root, tmp_path):
    assert (
        rawmsa("predict", short_file, "-o", tmp_path, "--model", root / "weights" / "refiner.safetensors").status == 1
    )
