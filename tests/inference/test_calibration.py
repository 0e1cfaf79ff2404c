"""Each calibration value does what it says, and the memory estimate holds."""

import json
import sys

import pytest
import torch
from msgspec.structs import replace

from rawmsa_plugin.inference.passes import joint_pass
from rawmsa_plugin.msa.tokens import tokenize
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.joint.config import Calibration
from rawmsa_plugin.networks.locations import weights_file


@pytest.fixture(scope="module")
def heads(alignment):
    network = load_checkpoint(weights_file("joint"))

    def with_calibration(pairs=True, **values):
        network.config = replace(network.config, calibration=Calibration(**values))
        with torch.inference_mode():
            return joint_pass(network, tokenize(alignment.letters[:1, 60:90]), pairs).heads

    return with_calibration


@pytest.mark.parametrize("name", ["ss8", "rsa", "dist", "quick_ss8", "quick_rsa"])
def test_a_temperature_flattens_its_own_head_alone(heads, name):
    pairs, head = not name.startswith("quick"), name.removeprefix("quick_")
    expected = heads(pairs)
    expected[head] = torch.nn.functional.normalize(expected[head].sqrt(), p=1, dim=-1)
    torch.testing.assert_close(heads(pairs, **{name: 2.0}), expected, atol=1e-5, rtol=0)


def test_doubt_shrinks_long_range_pairs_alone(heads):
    plain, shrunk = heads()["dist"], heads(doubt=0.25)["dist"]
    torch.testing.assert_close(shrunk[0, :24], plain[0, :24])
    torch.testing.assert_close(shrunk[0, 24:, 1:], 0.75 * plain[0, 24:, 1:])


PEAK = """
import json, re, sys, numpy as np
from rawmsa_hooks import Alignment
from rawmsa_plugin import predict, read_alignment
from rawmsa_plugin.inference.memory import working_bytes
from rawmsa_plugin.networks.checkpoints import load_checkpoint
from rawmsa_plugin.networks.locations import weights_file

def kilobytes(key):
    return int(re.search(key + r":\\s+(\\d+)", open("/proc/self/status").read())[1])

letters = np.tile(read_alignment(sys.argv[1]).letters[:, 20:140], 3)
estimate = working_bytes(load_checkpoint(weights_file("joint")), *letters.shape, pairs=True)
predict("MKV")
before = kilobytes("VmRSS")
predict(Alignment(letters=letters), device="cpu")
print(json.dumps([estimate, 1024 * (kilobytes("VmHWM") - before)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_the_memory_estimate_is_near_the_real_peak(python, example):
    estimate, peak = json.loads(python("-c", PEAK, example.a3m))
    assert 0.4 * estimate < peak < 1.2 * estimate
