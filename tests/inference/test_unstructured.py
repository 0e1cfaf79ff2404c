import numpy as np
import pytest
import torch

from rawmsa_hooks import Alignment
from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.scales import CONTACT_BINS, PAIR_BINS
from rawmsa_plugin import predict
from rawmsa_plugin.inference.cautions import about_loose_stretches
from rawmsa_plugin.inference.unstructured import loosen_pairs, ordered_core

TAG, SIGNAL = "MGSSHHHHHHSSGLVPRGSH", "MKKTAIAIAVALAGFATVAQA"
TAIL = "SPEEKPSTGSEAPKDSSQPGEASPSKETSG"


@pytest.mark.parametrize(
    ("pattern", "core"),
    [
        ("." * 20, (0, 20)),
        ("~" * 5 + "." * 20 + "~" * 4, (5, 25)),
        ("~~" + "." * 20 + "~", (0, 23)),
        ("." * 15 + "~" * 8 + "." * 15, (0, 38)),
        ("." + "~" * 8 + "." * 15, (9, 24)),
        ("~" * 30 + "." * 5, (0, 35)),
        ("~", (0, 1)),
    ],
)
def test_the_ordered_core(pattern, core):
    assert ordered_core(torch.tensor([0.99 if each == "~" else 0.01 for each in pattern])) == slice(*core)


def test_loose_residues_pair_as_a_random_coil_does():
    heads = {name: torch.eye(bins)[5].repeat(40, 40, 1) for name, bins in PAIR_BINS.items()}
    loosen_pairs(heads, (torch.arange(40) < 10).float())
    for values in heads.values():
        torch.testing.assert_close(values.sum(-1), torch.ones(40, 40))
        assert torch.equal(values, values.transpose(0, 1))
        assert (values[10:, 10:, 5] == 1).all()
    contact = heads["dist"][0, :, CONTACT_BINS].sum(-1)
    assert contact[0] == 0
    assert contact[1] > 0.99
    assert contact[6:].max() < 0.05


def test_the_caution_names_long_stretches_only():
    chances = np.eye(2)[[1] * 12 + [0] * 20 + [1] * 4 + [0] * 5 + [1] * 10]
    (caution,) = about_loose_stretches({"loose": chances})
    assert caution.startswith("residues 1-12, 42-51 look like")
    assert "and 14 more" in next(about_loose_stretches({"loose": np.tile(chances[:32], (24, 1))}))
    assert not list(about_loose_stretches({"loose": chances[12:41]}))


@pytest.mark.parametrize("model", ["joint", "joint-quick"])
@pytest.mark.parametrize(("before", "after"), [(TAG, TAIL), (SIGNAL, "")])
def test_loose_ends_are_exposed_coil_and_spare_the_domain(alignment, model, before, after):
    domain = alignment.letters[:, 8:-6]
    letters = np.pad(domain, ((0, 0), (len(before), len(after))), constant_values=GAP)
    letters[0] = list(before.encode() + domain[0].tobytes() + after.encode())
    whole, alone = (predict(Alignment(letters=each), model=model) for each in (letters, domain))
    own = slice(len(before), len(before) + domain.shape[1])
    added = np.delete(np.arange(letters.shape[1]), own)
    assert np.abs(whole.rsa.rsa[own] - alone.rsa.rsa).mean() < 0.01
    assert np.mean(whole.ss.ss3[added].argmax(1) == 2) > 0.9
    assert whole.rsa.rsa[added].min() > 0.25
    assert whole.cautions[0].startswith("residues 1-")
    assert not alone.cautions
    if whole.contacts:
        far = np.abs(added[:, None] - np.arange(letters.shape[1])) >= 6
        assert whole.contacts.contact[added][far].max() < 0.5
        np.testing.assert_allclose(whole.contacts.dist.sum(-1), 1, atol=1e-5)


def test_most_ordered_ends_are_not_loose_for_want_of_hits(alignment):
    mistaken = []
    for stop in range(87, 142, 6):
        letters = alignment.letters[:, 8:stop].copy()
        letters[1:, -15:] = GAP
        mistaken.append(bool(predict(Alignment(letters=letters), model="joint-quick").cautions))
    assert np.mean(mistaken) < 0.5
