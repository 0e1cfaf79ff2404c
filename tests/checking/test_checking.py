import csv
import json

import biotite.structure as struc
import mdtraj
import pytest
from biotite.structure.io import load_structure, save_structure


@pytest.fixture
def models(example, tmp_path):
    """The crystal structure, then the same blown up by a third."""
    native = load_structure(example.pdb)
    swollen = native.copy()
    swollen.coord *= 1.33
    save_structure(path := tmp_path / "models.pdb", struc.stack([swollen, native]))
    return path


def test_decoys_are_ranked(rawmsa, stored, restraints, models, tmp_path):
    best, worst = json.loads(rawmsa("check", stored, models, "--json", "--details", tmp_path / "d.tsv").out)
    assert (best["frame"], worst["frame"]) == (2, 1)
    assert best["score"] > 0.85 > 0.6 > worst["score"]
    assert min(best["ss_agreement"], best["rsa_correlation"]) > 0.8
    assert best["satisfied"] + best["violated"] + best["absent"] == len(restraints.distances)
    rows = list(csv.DictReader((tmp_path / "d.tsv").read_text().splitlines(), delimiter="\t"))
    assert sum(row["status"] == "violated" for row in rows) == best["violated"] + worst["violated"]


@pytest.mark.parametrize("suffix", ["xtc", "dcd"])
def test_a_trajectory(python, rawmsa, stored, example, models, tmp_path, suffix):
    mdtraj.load(models, standard_names=False).save(str(path := tmp_path / f"t.{suffix}"))
    found = json.loads(python("-m", "rawmsa_plugin", "check", stored, path, "--topology", example.pdb, "--json"))
    expected = json.loads(rawmsa("check", stored, models, "--json").out)
    assert [row["score"] for row in found] == pytest.approx([row["score"] for row in expected], abs=0.02)


def test_a_fragment_does_not_outrank_the_whole_and_a_bad_file_stops_nothing(rawmsa, stored, example, tmp_path):
    atoms = load_structure(example.pdb)
    save_structure(tmp_path / "part.pdb", atoms[(atoms.res_id > 65) & (atoms.res_id < 110)])
    done = rawmsa("check", stored, tmp_path / "part.pdb", tmp_path / "absent.pdb", example.pdb)
    assert [line.split("\t")[0] for line in done.out.splitlines()] == [
        "model",
        str(example.pdb),
        str(tmp_path / "part.pdb"),
    ]
    assert done.status == 1
    assert "absent.pdb" in done.err
