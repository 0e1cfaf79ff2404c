"""Other programs read our models; and many predictions fold in one call."""

import json
import shutil
import subprocess
from dataclasses import replace

import gemmi
import modelcif.reader
import numpy as np
import pytest
from biotite.structure.io import load_structure
from openmm import app

from rawmsa_plugin import fold_ensemble, load_prediction, predict, save_prediction, write_models


@pytest.fixture(scope="module")
def models(halves):
    """Two models of two chains, with a disulfide."""
    prediction = halves.prediction
    able = np.array([letter not in "GPC" for letter in prediction.sequence])
    close = np.triu(prediction.contacts.dist[..., 1:7].sum(-1) * np.outer(able, able), 10)
    pair = np.unravel_index(close.argmax(), close.shape)
    sequence = "".join("C" if i in pair else letter for i, letter in enumerate(prediction.sequence))
    return fold_ensemble(replace(prediction, sequence=sequence, name="a b'\n#"), 2)


@pytest.fixture(params=["m.pdb", "m.cif"])
def path(request, models, tmp_path):
    return write_models(models, tmp_path / request.param)[0]


def run(program, *arguments, folder):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    done = subprocess.run([program, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_gemmi_and_biotite_read_every_model(models, path):
    structure = gemmi.read_structure(str(path))
    assert [[len(chain) for chain in model] for model in structure] == [[58, 68]] * 2
    assert len(structure.connections) == len(models[0].disulfides) == 1
    assert [len(entity.full_sequence) for entity in structure.entities] == [58, 68]
    for model, stored in zip(models, structure, strict=True):
        np.testing.assert_allclose(
            [each.atom.b_iso for each in stored.all()], model.confidence[model.residues], atol=0.01
        )
    np.testing.assert_allclose(load_structure(path).coord, [each.coordinates for each in models], atol=1e-3)


def test_dssp_finds_the_helices(models, path):
    output = run("mkdssp", "--output-format", "dssp", path, folder=path.parent)
    states = [
        line[16]
        for line in output.partition("  #  RESIDUE")[2].split("Warning")[0].splitlines()[1:]
        if line[11:12] in ("A", "B")
    ]
    assert len(states) == 126
    assert states.count("H") > 45


def test_pdb2gmx_builds_a_topology(models, tmp_path):
    write_models(models[:1], tmp_path / "m.pdb")
    options = ["-ff", "amber99sb-ildn", "-water", "none", "-merge", "all"]
    assert "Linking CYS" in run("gmx", "pdb2gmx", "-f", "m.pdb", *options, folder=tmp_path)


def test_openmm_builds_a_system(models, path):
    file = (app.PDBFile if path.suffix == ".pdb" else app.PDBxFile)(str(path))
    assert file.topology.getPeriodicBoxVectors() is None or file.topology.getUnitCellDimensions().x < 0.2
    assert sum(a.name == b.name == "SG" for a, b in file.topology.bonds()) == 1
    modeller = app.Modeller(file.topology, file.positions)
    modeller.addHydrogens()
    assert app.ForceField("amber14-all.xml").createSystem(modeller.topology).getNumParticles() > 1.9 * len(
        models[0].names
    )


def test_the_mmcif_is_a_modelcif(models, tmp_path):
    with write_models(models, tmp_path / "m.cif")[0].open() as file:
        (system,) = modelcif.reader.read(file)
    ((best, _),) = system.model_groups
    assert [len(entity.sequence) for entity in system.entities] == [58, 68]
    local = [each.value for each in best.qa_metrics if each.mode == "local"]
    np.testing.assert_allclose(local, models[0].confidence, atol=0.01)


def test_the_expected_errors_are_in_the_alphafold_databases_form(models, path):
    (stored,) = json.loads(path.with_name("m.pae.json").read_text())
    assert stored["max_predicted_aligned_error"] == 31.75
    np.testing.assert_allclose(stored["predicted_aligned_error"], models[0].aligned_error, atol=0.75)


def test_many_predictions_fold_and_resume(rawmsa, short_file, tmp_path):
    folder = tmp_path / "out"
    rawmsa("predict", short_file, "-o", folder)
    save_prediction(load_prediction(folder / "x.npz"), folder / "x.chain1.npz")
    save_prediction(predict(short_file, only="ss"), folder / "z.npz")
    (folder / "x.chain1.cif").write_text("a crystal structure")
    done = rawmsa("fold", folder, "-o", folder, "--cif", "--json")
    assert [each["status"] for each in json.loads(done.out)["results"]] == ["failed", "done", "failed"]
    assert "lacks the feature 'contacts'" in done.err
    assert (folder / "x.chain1.cif").read_text() == "a crystal structure"
    assert (folder / "x.pae.json").exists()
    (folder / "x.chain1.cif").unlink()
    assert json.loads(rawmsa("fold", folder, "-o", folder, "--cif", "--json").out)["kept"] == 1
    assert json.loads(rawmsa("fold", folder, "-o", folder, "--cif", "--backbone", "--json").out)["done"] == 2
    assert "model_confidence" in (folder / "models.tsv").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--backbone", "--relax"], "needs side chains"),
        (["--models", "101"], "1 to 100 models"),
        (["other.npz"], "give a folder"),
    ],
)
def test_what_cannot_be_done_is_refused(rawmsa, stored, tmp_path, options, cause):
    assert cause in rawmsa("fold", stored, *options, "-o", tmp_path / "m.pdb").err
