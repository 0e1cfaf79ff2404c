import os
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from biotite.structure.io import load_structure

from rawmsa_plugin.datasets.parquet import read_chains


@pytest.fixture(scope="module")
def third_party(root, tmp_path_factory):
    """An environment in which the example plugin is installed, by the entry point that it declares."""
    site, source = tmp_path_factory.mktemp("site"), root / "examples" / "third_party"
    points = tomllib.loads((source / "pyproject.toml").read_text())["project"]["entry-points"]["rawmsa"]
    (info := site / "rawmsa_hydropathy-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: rawmsa-hydropathy\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[rawmsa]\n" + "".join(f"{name} = {target}\n" for name, target in points.items())
    )
    shutil.copy(source / "hydropathy.py", site)
    return os.environ | {"PYTHONPATH": str(site)}


def test_the_plain_call(python, root, prediction):
    assert python(root / "examples" / "predict_in_python.py").splitlines()[0] == prediction.sequence


def test_the_host_swaps_a_provider_in(python, root, example, third_party, tmp_path):
    script = root / "examples" / "host_pipeline.py"
    assert "rawmsa_plugin" not in script.read_text()
    assert "mean RSA from hydropathy: 0.3" in python(
        script, example.a3m, tmp_path / "x.cst", "--rsa", "hydropathy", env=third_party
    )
    assert (tmp_path / "x.cst").read_text().count("AtomPair") > 80


def test_a_third_partys_provider_and_format_work_in_the_command(
    python, example, stored, restraints, third_party, tmp_path
):
    python(
        "-m",
        "rawmsa_plugin",
        "predict",
        example.a3m,
        "-o",
        tmp_path,
        "--model",
        "hydropathy",
        "--format",
        "burial",
        env=third_party,
    )
    assert (tmp_path / "csde.burial").read_text().startswith("beeeebb")
    python(
        "-m",
        "rawmsa_plugin",
        "restraints",
        stored,
        "--provider",
        "hydropathy",
        "--format",
        "cns",
        "-o",
        tmp_path / "x",
        env=third_party,
    )
    assert 10 < (tmp_path / "x").read_text().count("assign") < len(restraints.distances)


def test_the_workflow(python, root, short_file, tmp_path):
    path = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    workflow = ("--snakefile", root / "examples" / "snakemake" / "Snakefile", "--cores", 2)
    python("-m", "snakemake", *workflow, "--config", "alignments=.", "output=out", cwd=tmp_path, env=path)
    out = tmp_path / "out"
    assert (out / "x.cst").read_text().startswith("AtomPair")
    assert len(load_structure(out / "x.pdb")) > 7 * 40


def test_deepening_draws_rows_from_the_profiles_of_training_chains_only(python, root, dataset, tmp_path):
    profile = np.tile([0] + [1] * 19, (48, 1))  # all but alanine
    np.savez(tmp_path / "profiles.npz", train0=profile, valid25=profile)
    python(root / "examples" / "deepen_dataset.py", tmp_path / "profiles.npz", tmp_path / "deep.parquet", dataset)
    original, (drawn, mixed) = next(read_chains([dataset])), read_chains([tmp_path / "deep.parquet"])
    assert (drawn.id, drawn.cluster, drawn.ss8) == ("train0.drawn", original.cluster, original.ss8)
    assert drawn.alignment.sequence == mixed.alignment.sequence == original.alignment.sequence
    assert ord("A") not in drawn.alignment.letters[1:]
    assert ord("A") in mixed.alignment.letters[1:]
