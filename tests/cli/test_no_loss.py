"""No command destroys a file, or passes one over in silence."""

import csv
import json
import shutil
import stat
import subprocess
import sys

import pytest

from rawmsa_plugin import load_prediction, write
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.networks.locations import SHIPPED


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch, example, stored):
    monkeypatch.chdir(tmp_path)
    for name, source in (("csde.a3m", example.a3m), ("csde.npz", stored), ("5eep.pdb", example.pdb)):
        shutil.copy(source, name)


@pytest.mark.parametrize(
    ("source", "victim", "command"),
    [
        ("csde.a3m", "csde.msa.a3m", "predict csde.a3m csde.msa.a3m -o . --only ss --format msa"),
        ("csde.a3m", "csde.msa.a3m", "predict . -o . --only ss --format msa"),
        ("csde.a3m", "x.msa.a3m", "restraints csde.npz --format boltz --alignment x.msa.a3m -o x.boltz.yaml"),
        ("csde.npz", "x.html", "report x.html -o x.html"),
        ("csde.npz", "x.tsv", "table x.tsv -o x.tsv"),
        ("csde.a3m", "csde.ss2", "psipred csde.ss2"),
        ("5eep.pdb", "x.pdb", "paint csde.npz x.pdb --value rsa -o ./x.pdb"),
        ("5eep.pdb", "x.pdb", "check csde.npz x.pdb --details x.pdb"),
        ("5eep.pdb", "results.tsv", "predict . -o . --only ss"),
        ("5eep.pdb", "index.html", "report csde.npz -o ."),
    ],
)
def test_a_users_file_survives(rawmsa, tmp_path, source, victim, command):
    shutil.copy(source, victim)
    content = (tmp_path / victim).read_bytes()
    done = rawmsa(*command.split())
    assert (done.status, (tmp_path / victim).read_bytes()) == (1, content)
    assert "would be overwritten" in done.err


def test_an_input_is_safe_behind_a_link_and_in_python(rawmsa, prediction, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "csde.ss2").symlink_to(tmp_path / "csde.a3m")
    assert "would be overwritten" in rawmsa("predict", "csde.a3m", "-o", "out", "--only", "ss").err
    with pytest.raises(ValueError, match="would be overwritten"):
        write(prediction, "5eep.pdb", "cns", structure="5eep.pdb")


def test_standard_output_is_appended_to(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        command = ["-m", "rawmsa_plugin", "restraints", "csde.npz", "--format", "cns", "-o", "/dev/stdout"]
        subprocess.run([sys.executable, *command], stdout=log, check=True)
    assert (tmp_path / "log").read_text().startswith("earlier\nassign")


def test_a_replaced_file_keeps_its_mode(tmp_path):
    (tmp_path / "x").touch(0o640)
    write_whole("x", "new")
    assert stat.S_IMODE((tmp_path / "x").stat().st_mode) == 0o640


def folder_with(tmp_path, name, sequence):
    (tmp_path / name).mkdir()
    (tmp_path / name / "x.a3m").write_text(f">{name}\n{sequence}\n")
    return name


def test_two_batches_share_a_folder(rawmsa, tmp_path):
    first, second = folder_with(tmp_path, "a", "MKVLHEW"), folder_with(tmp_path, "b", "WEHLVKM")
    for folder in (first, second, first):
        rawmsa("predict", folder, "-o", "out", "--only", "ss")
    rows = csv.DictReader((tmp_path / "out" / "results.tsv").read_text().splitlines(), delimiter="\t")
    assert sorted((row["name"], row["query"], row["status"]) for row in rows) == [
        ("x", "a", "kept"),
        ("x-2", "b", "done"),
    ]
    assert [load_prediction(f"out/{name}.npz").name for name in ("x", "x-2")] == ["a", "b"]
    for name in ("x", "x-2"):
        rawmsa("report", f"out/{name}.npz", "-o", "site")
    assert (tmp_path / "site" / "index.html").read_text().count("<a href") == 2


def test_moved_inputs_keep_their_names(rawmsa, tmp_path):
    rawmsa("predict", folder_with(tmp_path, "a", "MKVLHEW"), "-o", "out", "--only", "ss")
    (tmp_path / "a").rename("moved")
    assert json.loads(rawmsa("predict", "moved", "-o", "out", "--only", "ss", "--json").out)["kept"] == 1


def test_skipped_files_are_named_but_our_own_are_not(rawmsa, tmp_path):
    folder = folder_with(tmp_path, "a", "MKVLHEW")
    (tmp_path / "a" / "y.txt").write_text(">y\nMKV\n")
    for _ in range(2):
        assert "skipped y.txt, by" in rawmsa("predict", folder, "-o", folder, "--only", "ss", "--format", "msa").err
    shutil.copy("a/x.a3m", "#1.a3m")
    (tmp_path / "list").write_text("# a comment\n#1.a3m\n")
    assert json.loads(rawmsa("predict", "--list", "list", "-o", "out", "--only", "ss", "--json").out)["done"] == 1


def test_a_changed_description_is_predicted_again(rawmsa, tmp_path):
    for suffix in ("json", "safetensors"):
        shutil.copy(SHIPPED / f"joint.{suffix}", f"model.{suffix}")
    command = ("predict", folder_with(tmp_path, "a", "MKVLHEW"), "-o", "out", "--model", "model.safetensors", "--json")
    rawmsa(*command)
    before = load_prediction("out/x.npz").ss.reliability
    description = json.loads((tmp_path / "model.json").read_text())
    description["network"]["calibration"]["ss8"] = 5.0
    (tmp_path / "model.json").write_text(json.dumps(description))
    assert json.loads(rawmsa(*command).out)["done"] == 1
    assert load_prediction("out/x.npz").ss.reliability < before - 0.05
