import pytest
import torch

from rawmsa_plugin import predict
from rawmsa_plugin.evaluation.scores import score
from rawmsa_plugin.msa.tokens import PAD, tokenize
from rawmsa_plugin.networks.checkpoints import build_network
from rawmsa_plugin.networks.paper.columns import ColumnStages


@pytest.fixture
def tokens(short):
    torch.manual_seed(0)
    return torch.from_numpy(tokenize(short.letters))[None]


@pytest.mark.parametrize("kind", ["raw", "one-hot", "pssm"])
def test_a_residue_sees_its_window_of_31_and_nothing_else(tokens, kind):
    network = build_network({"architecture": "ss-rsa", "input": kind, "hidden": 8}).eval()
    changed = tokens.clone()
    changed[:, :, 20] = 0
    moved = (network(tokens)["ss3"] != network(changed)["ss3"]).any(-1)[0]
    assert moved.nonzero().flatten().tolist() == list(range(5, 36))


@pytest.mark.parametrize("pools", [[10], [4, 3], [2] * 6])
def test_skipping_the_padding_changes_nothing(tokens, pools):
    stages = ColumnStages(depth=500, embedding=10, kernel=10, pools=pools)
    padded = torch.nn.functional.pad(tokens, (0, 0, 0, 500 - tokens.shape[1]), value=PAD)
    torch.testing.assert_close(stages(tokens), stages(padded))


@pytest.mark.parametrize(
    "settings", [{}, {"width": 5, "skips": False, "layers": 6}, {"correlation": 4, "dilations": [1, 2]}]
)
def test_cmap_is_symmetric(tokens, settings):
    logits = build_network({"architecture": "cmap"} | settings)(tokens)["contact"]
    assert logits.shape == (1, 40, 40, 2)
    torch.testing.assert_close(logits, logits.transpose(1, 2))


def test_the_shipped_ensemble_is_trained(chain):
    prediction = predict(chain.alignment, model="paper")
    shares = {name: hits / count for name, (hits, count) in score(prediction, chain).shares.items()}
    assert shares["Q3"] > 0.75
    assert shares["RSA2"] > 0.7
    assert shares["long_L5"] > 0.15  # chance is 0.02
    assert len(prediction.provenance) == 4
