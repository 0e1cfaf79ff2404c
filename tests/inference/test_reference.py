"""The shipped weights must go on giving the stored outputs. Run this file as a script to store them anew."""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import rawmsa_plugin
from rawmsa_hooks import Alignment
from rawmsa_hooks.alignment import GAP

REFERENCE = Path(__file__).with_name("reference.npz")
EXAMPLE = Path(__file__).parents[2] / "examples" / "data" / "csde.a3m"
CASES = [
    *((name, "joint") for name in ("whole", "one-sequence", "two-domains", "tagged")),
    *((name, "joint-quick") for name in ("whole", "two-domains", "tagged")),
    ("one-sequence", "paper"),
]
PAIR_STRIDE = 11


def letters_of(name):
    letters = rawmsa_plugin.read_alignment(EXAMPLE).letters
    if name == "one-sequence":
        return letters[:1, 50:110]
    if name == "two-domains":
        first, second = letters[:, 20:60], letters[:, 70:115]
        gaps = [np.full((len(letters) - 1, width), GAP, np.uint8) for width in (45, 40)]
        return np.block([[first[:1], second[:1]], [first[1:], gaps[0]], [gaps[1], second[1:]]])
    if name == "tagged":
        tagged = np.pad(letters[:, 60:120], ((0, 0), (20, 0)), constant_values=GAP)
        tagged[0, :20] = list(b"MGSSHHHHHHSSGLVPRGSH")
        return tagged
    return letters


def outputs(name, model):
    with patch("rawmsa_plugin.inference.passes.has_fast_bfloat16", return_value=False):
        prediction = rawmsa_plugin.predict(Alignment(letters=letters_of(name)), model=model, device="cpu")
    arrays = {"ss3": prediction.ss.ss3, "rsa": prediction.rsa.rsa}
    if prediction.contacts:
        arrays |= {key: each[::PAIR_STRIDE, ::PAIR_STRIDE] for key, each in prediction.contacts.arrays().items()}
        arrays["contact"] = prediction.contacts.contact
    return {f"{name} {model} {key}": each for key, each in arrays.items()}


@pytest.mark.parametrize(("name", "model"), CASES)
def test_the_outputs_are_the_stored_ones(name, model):
    stored = np.load(REFERENCE)
    for key, found in outputs(name, model).items():
        np.testing.assert_allclose(found, stored[key], atol=2e-3, err_msg=key)


if __name__ == "__main__":
    everything = {key: each for case in CASES for key, each in outputs(*case).items()}
    np.savez_compressed(REFERENCE, **{key: each.round(4).astype(np.float16) for key, each in everything.items()})
