"""Inside someone else's program, whatever that has set."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rawmsa_hooks import Host
from rawmsa_plugin import predict
from rawmsa_plugin._util import resources
from rawmsa_plugin.networks.locations import SHIPPED

SEQUENCE = "MGSSHHHHHHSSGLVPRGSHENRVWLGYTVAENGKMHFFGDSEG"
MODES = f"""
import torch, rawmsa_plugin
torch.set_default_dtype(torch.float64)
with torch.inference_mode(), torch.autocast("cpu"), torch.device("meta"):
    first = rawmsa_plugin.predict("{SEQUENCE}")
    rawmsa_plugin.predict("{SEQUENCE}", model="paper")
    model = rawmsa_plugin.fold(first)
assert torch.get_default_dtype() == torch.float64 and torch.is_grad_enabled()
print(first.contacts.contact.sum(), rawmsa_plugin.predict("{SEQUENCE}").contacts.contact.sum(), len(model))
"""
FORK = f"""
import multiprocessing, torch, rawmsa_plugin
torch.set_num_threads(2)
def states(sequence):
    return rawmsa_plugin.predict(sequence).ss.states
expected = states("{SEQUENCE}")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(states, ["{SEQUENCE}"]).get(60) == expected)
"""


def test_the_callers_modes_change_nothing(python):
    first, second, _ = map(float, python("-c", MODES).split())
    assert first == second == pytest.approx(predict(SEQUENCE).contacts.contact.sum(), rel=1e-3)


def test_a_forked_pool_works_after_a_prediction(python):
    assert python("-c", FORK) == "True\n"


def test_threads_register_one_checkpoint_once():
    host, path = Host(), SHIPPED / "ss-rsa-100.safetensors"
    with ThreadPoolExecutor(6) as pool:
        found = set(pool.map(lambda _: predict(SEQUENCE, model=path, host=host).ss.states, range(6)))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/job", {"job/cpu.max": "50000 100000"}, 1),
        ("0::/job", {"cpu.max": "250000 100000", "job/cpu.max": "max 100000"}, 3),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_containers_cpu_quota(tmp_path, monkeypatch, membership, files, cores):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources.psutil.Process, "cpu_affinity", lambda _: range(64), raising=False)
    assert resources.usable_cores() == cores


def test_a_dask_workers_memory_limit():
    from distributed import Client, LocalCluster

    quiet = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=1, memory_limit="1GB", **quiet) as cluster, Client(cluster) as client:
        assert 0 < client.submit(resources.available_bytes).result() < 1e9
