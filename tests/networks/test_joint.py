from dataclasses import replace

import numpy as np
import pytest
import torch

from rawmsa_plugin import predict
from rawmsa_plugin.evaluation.scores import score
from rawmsa_plugin.inference import bands, passes, winograd
from rawmsa_plugin.inference.banded import BandedKernels
from rawmsa_plugin.msa.similarity import overlap, row_weights
from rawmsa_plugin.msa.tokens import GAP, PAD, tokenize
from rawmsa_plugin.networks.checkpoints import load_checkpoint, save_checkpoint
from rawmsa_plugin.networks.joint import rows
from rawmsa_plugin.networks.locations import weights_file


@pytest.fixture(scope="module")
def network():
    return load_checkpoint(weights_file("joint")).requires_grad_(False)


def is_accurate(prediction, chain):
    shares = {name: hits / count for name, (hits, count) in score(prediction, chain).shares.items()}
    return {name: shares[name] > least for name, least in (("Q3", 0.8), ("RSA2", 0.8), ("long_L5", 0.8))}


def test_the_example_is_predicted_well(prediction, chain):
    assert all(is_accurate(prediction, chain).values())


def test_and_not_with_shuffled_weights(chain, tmp_path):
    shuffled, generator = load_checkpoint(weights_file("joint")), torch.Generator().manual_seed(0)
    for each in shuffled.parameters():
        each.data = each.flatten()[torch.randperm(each.numel(), generator=generator)].view_as(each)
    save_checkpoint(shuffled, tmp_path / "shuffled.safetensors", 1, {})
    assert not any(is_accurate(predict(chain.alignment, model=tmp_path / "shuffled.safetensors"), chain).values())


@pytest.mark.parametrize("length", [1, 2, 5, 37])
def test_bands_give_what_the_training_pass_gives(network, short, length, monkeypatch):
    monkeypatch.setattr(bands, "PAIRS_IN_A_BAND", 300)
    tokens = torch.from_numpy(tokenize(short.letters[:, :length]))[None]
    with bands.Bands(torch.device("cpu"), length, half=False) as cut, torch.inference_mode():
        banded = network.trunk(network.rows(tokens), BandedKernels(cut))
    whole = network(tokens)
    for name, found in banded.items():
        torch.testing.assert_close(found.softmax(-1), whole[name].softmax(-1), atol=2e-4, rtol=0)


def test_bfloat16_stays_close(network, short, monkeypatch):
    tokens, found = tokenize(short.letters[:, :20]), {}
    for half in (False, True):
        monkeypatch.setattr(passes, "has_fast_bfloat16", lambda device, half=half: half)
        with torch.inference_mode():
            found[half] = passes.joint_pass(network, tokens, pairs=True).heads
    torch.testing.assert_close(found[True], found[False], atol=0.05, rtol=0)


def test_padding_changes_nothing(network, short):
    tokens = torch.from_numpy(tokenize(short.letters[:20, :18]))[None]
    alone, padded = network(tokens), network(torch.nn.functional.pad(tokens, (0, 5, 0, 3), value=PAD))
    for head in ("ss8", "scout_ss8"):
        torch.testing.assert_close(padded[head][:, :18], alone[head], atol=1e-3, rtol=0)
    torch.testing.assert_close(padded["dist"][:, :18, :18], alone["dist"], atol=1e-3, rtol=0)


def test_a_long_alignment_is_pooled_in_groups_of_columns(network, short, monkeypatch):
    tokens = torch.from_numpy(tokenize(short.letters))[None]
    whole = network.rows(tokens).single
    monkeypatch.setattr(rows, "_CELLS_AT_ONCE", 500)
    torch.testing.assert_close(network.rows(tokens).single, whole, atol=1e-4, rtol=0)


def test_whitening_gives_the_inverse_covariance(short):
    tokens = torch.from_numpy(tokenize(short.letters[:, :8]))[None]
    weight = row_weights(counts := overlap(tokens))
    white = rows.whiten(tokens, counts, weight)[0].flatten(1).double()
    covariance = torch.cov(rows.one_hot(tokens)[0].flatten(1).double().T, correction=0, aweights=weight[0].double())
    shrink = 4.5 / weight.sum().sqrt().item()
    expected = torch.eye(8 * 21) - shrink * torch.linalg.inv(covariance + shrink * torch.eye(8 * 21))
    residues = torch.arange(8 * 21) % 21 < GAP
    torch.testing.assert_close(white.T @ white, expected[residues][:, residues], atol=1e-5, rtol=0)


@pytest.mark.parametrize("dilation", [1, 4])
def test_winograd_is_a_convolution(dilation):
    generator = torch.Generator().manual_seed(0)
    image, weight = torch.randn(14, 14 * dilation, 5, generator=generator), torch.randn(7, 5, 3, 3, generator=generator)
    expected = torch.nn.functional.conv2d(image.permute(2, 0, 1), weight, dilation=(1, dilation)).permute(1, 2, 0)
    found = winograd.convolve(image, winograd.transform_kernel(weight), dilation)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("model", ["joint", "joint-quick", "paper"])
def test_cuda_agrees_with_the_cpu(cuda, alignment, model):
    on_cpu, on_gpu, again = (predict(replace(alignment), model=model, device=device) for device in ("cpu", cuda, cuda))
    np.testing.assert_allclose(on_gpu.ss.ss3, on_cpu.ss.ss3, atol=0.05)
    np.testing.assert_array_equal(on_gpu.ss.ss3, again.ss.ss3)
    if on_cpu.contacts:
        np.testing.assert_allclose(on_gpu.contacts.contact, on_cpu.contacts.contact, atol=0.05)
