"""`search`, `psipred`, `restraints` and `fold` on other programs' files."""

import shutil
import sys

import pytest

from rawmsa_plugin import read_alignment
from rawmsa_plugin.cli.main import main


@pytest.fixture
def database(root):
    return root / "tests" / "reading" / "programs" / "sequences.fasta"


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RAWMSA_DATABASE", raising=False)


def test_search(rawmsa, example, database, alignment):
    assert rawmsa("search", example.fasta, "--database", database, "-o", "x.a3m").status == 0
    found = read_alignment("x.a3m")
    assert (found.name, found.sequence) == ("CsdE", alignment.sequence)
    assert found.depth >= 8


def test_search_in_what_is_no_database(rawmsa, example):
    assert "not a FASTA file" in rawmsa("search", example.fasta, "--database", example.pdb, "-o", "x.a3m").err


def test_a_missing_extra_is_named(rawmsa, example, database, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyhmmer", None)
    monkeypatch.setenv("PATH", "")
    assert 'pip install ".[search]"' in rawmsa("search", example.fasta, "--database", database, "-o", "x.a3m").err


def test_psipred_refuses_a_lone_sequence_unless_asked(rawmsa, example, database, tmp_path, monkeypatch):
    shutil.copy(example.fasta, "query.fasta")
    assert "--single-sequence" in rawmsa("psipred", "query.fasta").err
    assert not (tmp_path / "query.ss2").exists()
    assert "too shallow" in rawmsa("psipred", "query.fasta", "--single-sequence").err
    alone = (tmp_path / "query.ss2").read_text()
    monkeypatch.setenv("RAWMSA_DATABASE", str(database))
    assert rawmsa("psipred", "query.fasta").status == 0
    assert (tmp_path / "query.ss2").read_text() != alone


def test_psipred_finds_the_alignment_beside_the_query(rawmsa, example, tmp_path):
    assert rawmsa("psipred", example.fasta).err == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["csde.horiz", "csde.ss2"]


def test_restraints_from_another_programs_contacts(rawmsa, stored, example, tmp_path):
    rawmsa("restraints", stored, "--format", "ccmpred", "-o", "x.mat")
    assert "--query-fasta" in rawmsa("restraints", "x.mat", "--format", "cns", "-o", "x.tbl").err
    rawmsa("restraints", "x.mat", "--query-fasta", example.fasta, "--top", "L/5", "--format", "cns", "-o", "x.tbl")
    assert len((tmp_path / "x.tbl").read_text().splitlines()) == 29


def test_a_prediction_is_not_overwritten_by_its_restraints(rawmsa, stored):
    assert "would be overwritten" in rawmsa("restraints", stored, "--format", "cns", "-o", stored).err


def test_fold_checks_its_output_first(rawmsa, stored):
    assert "must end in .pdb or .cif" in rawmsa("fold", stored, "-o", "model.txt").err


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out.startswith("rawmsa 0.")
