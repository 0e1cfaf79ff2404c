"""What a CPU can prove about the code that runs on a GPU."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.training.recipe import Sampling, read_recipe
from rawmsa_plugin.training.trainer import Trainer

NETWORK = {
    "architecture": "joint",
    "single": 32,
    "pair": 16,
    "triangle": 4,
    "residue_blocks": 1,
    "pair_blocks": 1,
    "scout": True,
}
WITHOUT = "import sys, runpy; sys.modules.update(dict.fromkeys(('biotite', 'mdtraj', 'gemmi'))); sys.argv.pop(0); "


@pytest.fixture(scope="module")
def counted(python, dataset, tmp_path_factory):
    return json.loads(python(Path(__file__).with_name("on_stand_in.py"), dataset, tmp_path_factory.mktemp("run")))


def test_the_stand_in_refuses_mixed_devices_and_numpy(counted):
    assert counted["refuses"] == [True, True, False]


def test_a_prediction_is_the_same_and_seldom_waits(counted):
    assert counted["contact difference"] < 1e-3
    assert 0 < counted["predict"]["waits"] < 40


def test_the_folder_copies_nothing_as_it_steps(counted):
    assert counted["folded atoms"] > 300
    assert all(each.keys() == {"waits"} and each["waits"] <= 6 for each in counted["descents"])  # two neighbour lists


def test_a_training_step_neither_copies_nor_waits(counted):
    assert counted["step"] == {}


@pytest.fixture
def trainer(dataset, tmp_path, monkeypatch):
    def compiled_by(backend):
        compile, shipped = torch.compile, read_recipe("joint-continue")
        monkeypatch.setattr(torch, "compile", lambda work, dynamic: compile(work, dynamic=dynamic, backend=backend))
        sampling = replace(shipped.sampling, crops=(40,), batches=(2,), max_rows=64, split=0.5)
        recipe = replace(shipped, network=NETWORK, part=None, sampling=sampling, steps=12, seconds=None)
        chains = list(read_chains([dataset]))
        return Trainer(recipe, chains[:10], chains[10:], tmp_path, torch.device("cpu"))

    yield compiled_by
    torch.compiler.reset()


def test_the_encoder_the_block_the_readout_and_the_loss_are_compiled_once(trainer):
    graphs = []
    trainer(lambda graph, inputs: graphs.append(graph) or graph.forward).run()
    assert len(graphs) == 4


def test_a_run_goes_on_if_compiling_fails(trainer, caplog):
    failing = trainer(lambda graph, inputs: 1 / 0)
    failing.run()
    assert failing.progress.step == 12
    assert caplog.text.count("plain kernels are used") == 1


def test_compiled_batches_keep_their_crops_and_hold_chains_of_like_depth(chain, tmp_path):
    shipped = read_recipe("joint-continue")
    recipe = replace(
        shipped, network=NETWORK | {"scout": False}, part=None, sampling=Sampling(crops=(40, 60), batches=(2, 1))
    )
    letters = chain.alignment.letters
    chains = [
        chain.cut(np.tile(letters[:, :length], (copies, 1)), slice(length))
        for length in (30, 37, 90)
        for copies in (1, 9)
    ]
    course = Trainer(recipe, chains, chains, tmp_path, torch.device("cpu")).course
    batches = [course.draw(np.random.default_rng(seed)) for seed in range(60)]
    assert {each.tokens.shape[::2] for each in batches} == {(2, 40), (1, 60)}
    deep = {tuple(((each.tokens[:, :, 0] != PAD).sum(1) > 256).tolist()) for each in batches}
    assert deep == {(False,), (True,), (False, False), (True, True)}


@pytest.mark.parametrize("part", ["agreement", "prediction", "fold", "step"])
def test_the_check_of_a_gpu_needs_no_library_of_structures(python, root, part):
    script = root / "benchmarks" / "gpu.py"
    printed = python(
        "-c", f"{WITHOUT}runpy.run_path(sys.argv[0], run_name='__main__')", script, "--rehearse", "--part", part
    )
    assert all(np.isfinite(value) for value in json.loads(printed).values())
