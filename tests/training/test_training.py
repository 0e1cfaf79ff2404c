import csv

import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

from rawmsa_hooks import InputError
from rawmsa_plugin import predict
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.networks.checkpoints import build_network, read_description
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.training.recipe import SHIPPED_RECIPES, read_recipe
from rawmsa_plugin.training.trainer import Trainer

NETWORKS = {
    "joint": 'architecture = "joint"\nsingle = 32\npair = 16\ntriangle = 4\nresidue_blocks = 1\npair_blocks = 1',
    "ss-rsa": 'architecture = "ss-rsa"\nheads = ["ss3", "rsa4"]\nhidden = 16\nwindow = 0\ndepth = 20\ndropout = 0.1',
    "cmap": 'architecture = "cmap"\nlayers = 2\nfilters = 16\ndepth = 16\ncorrelation = 2',
}
REST = "[sampling]\ncrops = [32]\nbatches = [2]\nsubsample = 0.5\nunrelated = 0.2\n"
REST += "[optimization]\nrate = 0.01\nwarmup = 2\n"


@pytest.fixture
def recipe(tmp_path):
    def path(name="ss-rsa", top=""):
        (tmp_path / "recipe.toml").write_text(
            f"steps = 30\nvalidate_every = 5\n{top}\n[network]\n{NETWORKS[name]}\n{REST}"
        )
        return tmp_path / "recipe.toml"

    return path


def curve(folder):
    return [float(row["valid_loss"]) for row in csv.DictReader((folder / "curves.csv").read_text().splitlines())]


@pytest.mark.parametrize(
    ("name", "features"), [("joint", ["ss", "rsa", "contacts"]), ("ss-rsa", ["ss", "rsa"]), ("cmap", ["contacts"])]
)
def test_each_network_learns_and_its_output_predicts(rawmsa, recipe, dataset, short, tmp_path, name, features):
    assert rawmsa("train", recipe(name), dataset, "-o", tmp_path / "run", "--steps", 60).status == 0
    losses = curve(tmp_path / "run")
    assert losses[-1] < 0.95 * losses[0]
    assert read_description(tmp_path / "run" / "model.safetensors").notes["valid_loss"] == min(losses)
    assert list(predict(short, model=tmp_path / "run").features()) == features


def test_a_killed_run_ends_where_an_unbroken_one_does(recipe, dataset, tmp_path, monkeypatch):
    chains, step = list(read_chains([dataset])), Trainer._step

    def train(folder):
        return load_file(
            Trainer(read_recipe(str(recipe())), chains[:10], chains[10:], tmp_path / folder, torch.device("cpu")).run()
        )

    def dying(self, *arguments):
        if self.progress.step == 13:
            raise KeyboardInterrupt
        return step(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_step", dying)
        train("broken")
    assert len(curve(tmp_path / "broken")) == 2
    torch.testing.assert_close(train("broken"), train("whole"), atol=0, rtol=0)


def test_another_run_is_never_overwritten(rawmsa, recipe, dataset, tmp_path):
    rawmsa("train", recipe(), dataset, "-o", tmp_path, "--steps", 2)
    assert "differs in its seed" in rawmsa("train", recipe(), dataset, "-o", tmp_path, "--seed", 1).err
    (tmp_path / "state.pt").write_bytes((tmp_path / "state.pt").read_bytes()[:999])
    assert "damaged or cut short" in rawmsa("train", recipe(), dataset, "-o", tmp_path).err
    (tmp_path / "state.pt").unlink()
    assert "no run to resume" in rawmsa("train", recipe(), dataset, "-o", tmp_path).err


def test_fine_tuning_starts_from_the_shipped_weights(rawmsa, dataset, tmp_path):
    (tmp_path / "r.toml").write_text("seconds = 0.5\n" + REST.replace("0.01", "0.0001"))
    assert rawmsa("train", tmp_path / "r.toml", dataset, "-o", tmp_path, "--start-from", "ss-rsa-100").status == 0
    assert curve(tmp_path)[0] < 2  # untrained, it is ln 3 + ln 4
    assert read_description(tmp_path / "model.safetensors").trained_steps >= 4500


EACH_RANK = """
import os, sys, torch
from rawmsa_plugin.cli.main import main
from rawmsa_plugin.training.trainer import Trainer

run = Trainer.run
Trainer.run = lambda self: (run(self), torch.save(self.network.state_dict(), f"rank{os.environ['RANK']}.pt"))
sys.exit(main(sys.argv[1:]))
"""


def test_two_processes_see_other_batches_and_keep_the_same_weights(python, rawmsa, recipe, dataset, tmp_path):
    (tmp_path / "each.py").write_text(EACH_RANK)
    launch = ("-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", "--master-port=29731")
    python(*launch, "each.py", "train", recipe("joint"), dataset, "-o", "two", "--device", "cpu", cwd=tmp_path)
    torch.testing.assert_close(*(torch.load(tmp_path / f"rank{rank}.pt") for rank in (0, 1)), atol=0, rtol=0)
    rawmsa("train", recipe("joint"), dataset, "-o", tmp_path / "one", "--device", "cpu")
    assert curve(tmp_path / "two")[-1] < curve(tmp_path / "two")[0]
    assert curve(tmp_path / "two")[0] != pytest.approx(curve(tmp_path / "one")[0], abs=1e-3)


def test_mixed_precision(rawmsa, recipe, dataset, tmp_path):
    assert (
        rawmsa("train", recipe("joint", 'precision = "bfloat16"'), dataset, "-o", tmp_path, "--steps", 10).status == 0
    )
    assert curve(tmp_path)[1] < curve(tmp_path)[0]


def test_cuda(cuda, rawmsa, recipe, dataset, tmp_path):
    assert rawmsa("train", recipe("joint", "compile = true"), dataset, "-o", tmp_path, "--device", cuda).status == 0
    assert curve(tmp_path)[-1] < curve(tmp_path)[0]


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in SHIPPED_RECIPES.iterdir() if not path.stem.startswith(("refiner", "rotamers")))
)
def test_each_shipped_recipe_takes_a_step(name, dataset, tmp_path):
    shipped, chains = read_recipe(name), list(read_chains([dataset]))
    small = replace(shipped, steps=1, compile=False, sampling=replace(shipped.sampling, crops=(16,), batches=(1,)))
    start = weights_file("joint") if name in ("joint-continue", "joint-scout", "joint-steering", "regions") else None
    trainer = Trainer(small, chains, chains[:1], tmp_path, torch.device("cpu"), start)
    trainer.run()
    assert trainer.progress.curves[-1]["step"] == 1


def test_a_scout_is_added_and_the_rest_stays(rawmsa, recipe, dataset, short, tmp_path):
    rawmsa("train", recipe("joint"), dataset, "-o", tmp_path / "first", "--steps", 5)
    command = ("train", recipe("joint", 'part = "scout"'), dataset, "-o", tmp_path / "second")
    assert "needs --start-from" in rawmsa(*command).err
    assert "no part 'scout'" in rawmsa(*command, "--start-from", "ss-rsa-100").err
    assert rawmsa(*command, "--start-from", tmp_path / "first").status == 0
    assert curve(tmp_path / "second")[-1] < curve(tmp_path / "second")[0]
    first, second = (load_file(tmp_path / run / "model.safetensors") for run in ("first", "second"))
    assert {name.split(".")[0] for name in second.keys() - first.keys()} == {"scout"}
    torch.testing.assert_close({name: second[name] for name in first}, first, atol=0, rtol=0)
    assert len(predict(short, model=tmp_path / "second").ss.states) == short.length


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("step = 5", "unknown field `step`"),
        ('steps = "5"', "recipe.steps: Expected `int"),
        ("steps = -5", ">= 0"),
        ("seed = 1", "needs steps or seconds"),
        ('steps = 5\n[optimization]\nmethod = "sgd"', "optimization.method: Invalid"),
        ("steps = ", "r.toml: "),
        ('steps = 5\n[network]\narchitecture = "ss-rsa"\npool = 0', "network.pool: Expected `int` >= 1"),
    ],
)
def test_a_wrong_recipe(tmp_path, content, cause):
    (tmp_path / "r.toml").write_text(content)
    with pytest.raises(InputError, match=cause):
        build_network(read_recipe(str(tmp_path / "r.toml")).network)
