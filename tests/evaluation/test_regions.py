import json

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from rawmsa_hooks import Topology
from rawmsa_plugin import predict
from rawmsa_plugin.evaluation.regions import score_topology
from rawmsa_plugin.evaluation.sums import Scores, auc_from, ranking_of
from rawmsa_plugin.networks.checkpoints import read_description


def test_the_auc_is_that_of_the_ranks():
    rng = np.random.default_rng(0)
    is_true = rng.random(500) < (probability := rng.random(500))
    expected = mannwhitneyu(probability[is_true], probability[~is_true]).statistic / is_true.sum() / (~is_true).sum()
    assert auc_from(ranking_of(probability, is_true)) == pytest.approx(expected, abs=1e-3)


def test_a_helix_is_right_if_both_ends_are_within_five_residues():
    true = "i" * 10 + "H" * 20 + "o" * 10 + "H" * 20 + "i" * 10 + "?" * 30
    found = "i" * 15 + "H" * 20 + "o" * 5 + "H" * 14 + "i" * 21 + "H" * 20 + "o" * 5
    score_topology(scores := Scores(), Topology(topology=np.eye(5)[["SHBio".index(each) for each in found]]), true)
    assert scores.shares["helix_recall"] == scores.shares["helix_precision"] == (1, 2)


def test_from_label_files_to_a_trained_network_and_its_scores(rawmsa, alignment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    disorder = topology = ""
    for start in range(0, 120, 30):
        sequence = "SPEEKPSTGS" + alignment.sequence[start : start + 25]
        (tmp_path / "in" / f"p{start}.a3m").write_text(f">p\n{sequence}\n")
        disorder += f">p{start}\r\n{sequence}\r\n{'1' * 10}-{'0' * 24}\r\n"
        topology += f">p{start} | GLOB\n{sequence}\n{'I' * 35}\n"
    (tmp_path / "disorder").write_text(disorder)
    (tmp_path / "topology").write_text(topology)
    labels = ("--disorder", "disorder", "--topology", "topology")
    assert rawmsa("dataset", "in", *labels, "--valid", 0.5, "--test", 0, "-o", "d.parquet").status == 0
    network = '[network]\narchitecture = "regions"\nwidth = 16\n'
    (tmp_path / "r.toml").write_text(f"steps = 30\n{network}[sampling]\ncrops = [48]\n[optimization]\nwarmup = 1\n")
    assert "needs --start-from" in rawmsa("train", "r.toml", "d.parquet", "-o", "run").err
    assert rawmsa("train", "r.toml", "d.parquet", "-o", "run", "--start-from", "joint").status == 0
    assert read_description("run/model.safetensors").network["calibration"]["disorder"] != 1
    assert list(predict(alignment, model="run").features()) == ["disorder", "topology"]
    scores = json.loads(rawmsa("evaluate", "d.parquet", "--split", "valid", "--model", "run", "--json").out)
    assert scores["all"]["scores"]["disorder_AUC"]["mean"] > 90
    (tmp_path / "disorder").write_text(disorder.replace("-", "x"))
    assert "'x' is no disorder label" in rawmsa("dataset", "in", *labels, "-o", "d.parquet").err
