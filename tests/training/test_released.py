"""What earlier releases wrote: a run that fine-tunes a tiny `joint`, and a run that adds a scout to it."""

import shutil
from pathlib import Path

import pytest
import torch
from msgspec.structs import replace

from rawmsa_plugin import predict
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.training.recipe import read_recipe
from rawmsa_plugin.training.trainer import Trainer

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_its_checkpoint_predicts(short, release):
    assert list(predict(short, model=RELEASED / release).features()) == ["ss", "rsa", "contacts"]


@pytest.mark.parametrize(("release", "steps"), [("0.1.0", [0, 2, 3]), ("0.2.0", [2, 3])])
@pytest.mark.parametrize("start_from", [None, RELEASED / "0.1.0" / "model.safetensors", weights_file("joint")])
def test_its_run_resumes_whatever_weights_are_shipped(chain, tmp_path, release, steps, start_from):
    shutil.copytree(RELEASED / release, tmp_path, dirs_exist_ok=True)
    recipe = replace(read_recipe(str(tmp_path / "recipe.toml")), steps=3)
    trainer = Trainer(recipe, [chain], [chain], tmp_path, torch.device("cpu"), start_from)
    trainer.run()
    assert [row["step"] for row in trainer.progress.curves] == steps
