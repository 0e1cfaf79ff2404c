import gzip
import json
import subprocess
import sys

import numpy as np
import pytest

from rawmsa_plugin import load_prediction, predict


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def test_default_files_and_silence(rawmsa, short, short_file, tmp_path):
    done = rawmsa("predict", short_file, "-o", tmp_path / "out")
    assert (done.status, done.out) == (0, "")
    assert listing(tmp_path / "out") == ["x.npz", "x.rr", "x.solv", "x.ss2"]
    stored = load_prediction(tmp_path / "out" / "x.npz")
    np.testing.assert_array_equal(stored.contacts.contact, predict(short).contacts.contact)


def test_only_ss_and_rsa(rawmsa, example, tmp_path):
    done = rawmsa("predict", example.a3m, "-o", tmp_path, "--only", "ss,rsa", "--json")
    assert done.err == ""
    assert json.loads(done.out)["results"][0]["files"] == listing(tmp_path)[::-1]
    assert load_prediction(tmp_path / "csde.npz").contacts is None


def test_gzip_on_standard_input(short_file, tmp_path):
    command = [
        sys.executable,
        "-m",
        "rawmsa_plugin",
        "predict",
        "-",
        "-o",
        tmp_path / "out",
        "--only",
        "ss",
        "--threads",
        "1",
    ]
    subprocess.run(command, input=gzip.compress(short_file.read_bytes()), check=True)
    assert listing(tmp_path / "out") == ["stdin.npz", "stdin.ss2"]


def test_a_complex_gives_one_prediction_a_chain(rawmsa, tmp_path):
    (tmp_path / "c.a3m").write_text("#4,5\t1,1\n>101\t102\nMKVLHEWRS\n")
    rawmsa("predict", tmp_path / "c.a3m", "-o", tmp_path, "--format", "npz")
    assert [load_prediction(tmp_path / f"c.chain{n}.npz").sequence for n in (1, 2)] == ["MKVL", "HEWRS"]


def test_average(rawmsa, short_file, tmp_path):
    (tmp_path / "y.aln").write_text("".join(short_file.read_text().splitlines(True)[1:20:2]))
    rawmsa("predict", short_file, tmp_path / "y.aln", "--average", "-o", tmp_path / "out", "--only", "ss")
    assert [run.rows_read for run in load_prediction(tmp_path / "out" / "x.npz").provenance] == [69, 10]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--device", "cuda:99"], "absent"),
        (["--format", "rr", "--only", "ss"], "needs the contacts"),
        (["--format", "gromacs"], "needs the structure"),
        (["--model", "absent.safetensors"], "No such file"),
        (["--query", "nobody"], "no row is named"),
        (["--input-format", "stockholm"], "x.a3m: line"),
    ],
)
def test_one_line_and_no_files(rawmsa, short_file, tmp_path, options, cause):
    done = rawmsa("predict", short_file, "-o", tmp_path / "out", *options)
    assert (done.status, done.err.count("\n")) == (1, 1)
    assert cause in done.err
    assert not list(tmp_path.glob("out/*"))


def test_a_query_mismatch(rawmsa, short_file, example, tmp_path):
    done = rawmsa("predict", short_file, "-o", tmp_path, "--query-fasta", example.fasta)
    assert done.status == 1
    assert "position 1: M against C" in done.err


def test_an_input_is_never_overwritten(rawmsa, short_file, tmp_path):
    content = short_file.rename(path := tmp_path / "x.solv").read_text()
    assert "would be overwritten" in rawmsa("predict", path, "-o", tmp_path, "--only", "rsa").err
    assert path.read_text() == content
