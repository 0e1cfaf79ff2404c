"""What release 0.1.0 wrote: a tiny `joint`, and the state of a run that fine-tunes it on the example."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from rawmsa_hooks import InputError
from rawmsa_plugin import predict
from rawmsa_plugin.networks.checkpoints import build_network, read_description, save_checkpoint
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.training.recipe import read_recipe
from rawmsa_plugin.training.trainer import Trainer

RELEASED = Path(__file__).parent / "released" / "0.1.0"


@pytest.fixture
def resume(chain, tmp_path):
    def steps_after_resuming(start_from):
        shutil.copy(RELEASED / "state.pt", tmp_path)
        recipe = replace(read_recipe(str(RELEASED / "recipe.toml")), steps=3)
        trainer = Trainer(recipe, [chain], [chain], tmp_path, torch.device("cpu"), start_from)
        trainer.run()
        return [row["step"] for row in trainer.progress.curves]

    return steps_after_resuming


def test_its_checkpoint_predicts(short):
    assert list(predict(short, model=RELEASED).features()) == ["ss", "rsa", "contacts"]


def test_its_run_resumes(resume):
    assert resume(RELEASED / "model.safetensors") == [0, 2, 3]


def test_its_run_resumes_after_the_starting_weights_are_replaced(resume, tmp_path):
    earlier, newer = json.loads((RELEASED / "model.json").read_text()), tmp_path / "newer.safetensors"
    save_checkpoint(build_network(earlier["network"] | {"scout": True}), newer, 9, {})
    with pytest.raises(InputError, match="differs in its starting weights"):
        resume(newer)
    description = newer.with_suffix(".json")
    description.write_text(json.dumps(json.loads(description.read_text()) | {"replaces": {"0.1.0": earlier}}))
    assert resume(newer) == [0, 2, 3]


def test_the_shipped_weights_name_those_that_they_replace():
    released = "1f7eec3630eaa880a89d14bebc34d837c8cf331ce1354406717fa7ad3191317d"
    assert not build_network(read_description(weights_file("joint")).replaced(released).network).finds_loose
