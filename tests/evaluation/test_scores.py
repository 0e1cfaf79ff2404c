import json

import numpy as np
import pytest

from rawmsa_hooks import Accessibility, Contacts, Prediction, SecondaryStructure
from rawmsa_plugin.evaluation.evaluating import score_chain
from rawmsa_plugin.evaluation.scores import segment_overlap, three_states, true_distances
from rawmsa_plugin.evaluation.summary import summarise


def test_sov_of_a_split_helix():
    # The helix of 10 meets pieces of 5 and 2: (5 + 2) / 10 and (2 + 1) / 10, each of weight 10.
    # The coils meet one of 3 and one of 1: 1 / 3 and 1 / 1.
    total, norm = segment_overlap("CHHHHHHHHHHC", "CCCHHHHHCHHC")
    assert (total, norm) == (pytest.approx(7 + 3 + 1 / 3 + 1), 22)


def test_the_truth_scores_100_and_unknown_residues_do_not_count(chain):
    states = np.array(list(three_states(chain.ss8).replace("?", "H")))
    truth = Prediction(
        sequence=chain.alignment.sequence,
        ss=SecondaryStructure(ss3=(states[:, None] == np.array(list("HEC"))).astype(float)),
        rsa=Accessibility(rsa=np.where(chain.observed, chain.rsa, 1)),
        contacts=Contacts(contact=(~(true_distances(chain.backbone, chain.alignment.sequence) >= 8)).astype(float)),
    )
    summary = summarise([score_chain(truth, chain)])["all"]
    assert not chain.observed.all()
    assert {
        summary["scores"][name]["mean"] for name in ("Q3", "SOV", "RSA4", "RSA2", "RSA_r", "long_L5", "long_L2")
    } == {100}
    assert summary["calibration"]["long_contacts"]["error"] == 0


def test_overconfidence_shows_as_calibration_error(chain):
    helix = Prediction(sequence=chain.alignment.sequence, ss=SecondaryStructure(ss3=np.tile([0.95, 0, 0.05], (147, 1))))
    summary = summarise([score_chain(helix, chain)])["all"]
    assert summary["calibration"]["SS3"]["error"] == pytest.approx(
        0.95 - summary["scores"]["Q3"]["mean"] / 100, abs=1e-3
    )


def test_the_command(rawmsa, dataset, tmp_path):
    done = rawmsa("evaluate", dataset, "--split", "train", "--only", "ss,rsa", "-o", tmp_path)
    summary = json.loads((tmp_path / "scores.json").read_text())
    q3 = summary["all"]["scores"]["Q3"]
    assert 60 < q3["low"] < q3["mean"] < q3["high"]
    assert f"{q3['mean']:.1f} (" in done.out
    assert sum(group["proteins"] for group in summary["by_effective_depth"].values()) == 10
    assert len((tmp_path / "proteins.tsv").read_text().splitlines()) == 11
    assert "no chain" in rawmsa("evaluate", dataset, "--split", "nothing").err
