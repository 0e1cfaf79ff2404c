"""The parts of the recipe that continues `joint`."""

import shutil

import numpy as np
import pytest
import torch
from msgspec.structs import replace
from safetensors.torch import load_file

from rawmsa_hooks import InputError
from rawmsa_plugin import predict
from rawmsa_plugin.datasets.parquet import read_chains
from rawmsa_plugin.msa.tokens import PAD
from rawmsa_plugin.networks.checkpoints import load_checkpoint, read_description, save_checkpoint
from rawmsa_plugin.networks.locations import weights_file
from rawmsa_plugin.structures.geometry import ideal_cb
from rawmsa_plugin.training import pieces
from rawmsa_plugin.training.batches import collate
from rawmsa_plugin.training.measurements import simulate_known
from rawmsa_plugin.training.recipe import read_recipe
from rawmsa_plugin.training.splitting import JUNCTION, split_chains
from rawmsa_plugin.training.trainer import Trainer

NETWORK = {"architecture": "joint", "single": 32, "pair": 16, "triangle": 4, "residue_blocks": 1, "pair_blocks": 1}


def test_what_is_added_changes_no_prediction_yet(short, tmp_path):
    network = load_checkpoint(weights_file("joint"))
    network.train_also(steering=True, recycling=True)
    save_checkpoint(network, tmp_path / "added.safetensors", 1, {})
    added, shipped = predict(short, model=tmp_path / "added.safetensors"), predict(short)
    np.testing.assert_allclose(added.contacts.dist, shipped.contacts.dist, atol=1e-5)


def test_a_split_chain_keeps_its_labels_and_is_seen_as_two(chain):
    def distances(batch):
        points, (_, i, j) = ideal_cb(batch.backbone[0]), batch.known.places.T
        return (points[i] - points[j]).norm(dim=-1)

    rng = np.random.default_rng(0)
    batch = collate([chain])._replace(known=simulate_known([chain], rng))
    before = distances(batch)
    split = split_chains(batch, 1, rng)
    kept = split.known.confidence > 0
    torch.testing.assert_close(distances(split)[kept], before[kept])
    real = split.tokens[0, 0] != PAD
    assert (~real).sum() == JUNCTION
    encoder = load_checkpoint(weights_file("joint")).rows
    assert set(encoder.for_pairs(encoder(split.tokens)).positions[0, real].diff().tolist()) == {1, 201}


def test_a_run_resumes_from_its_pieces_with_its_running_mean(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 50_000)
    shipped, chains = read_recipe("joint-continue"), list(read_chains([dataset]))
    sampling, optimization = (
        replace(shipped.sampling, crops=(44,), batches=(2,)),
        replace(shipped.optimization, decay=0, warmup=0),
    )

    def train(folder, steps):
        recipe = replace(
            shipped,
            network=NETWORK,
            part=None,
            sampling=sampling,
            optimization=optimization,
            steps=steps,
            seconds=None,
            compile=False,
        )
        return Trainer(recipe, chains[:10], chains[10:], tmp_path / folder, torch.device("cpu")).run()

    train("first", 10)
    assert max(each.stat().st_size for each in (tmp_path / "first" / "pieces").iterdir()) == 50_000
    for folder in ("fetched", "mixed"):
        shutil.copytree(tmp_path / "first" / "pieces", tmp_path / folder / "pieces")
    torch.testing.assert_close(load_file(train("fetched", 20)), load_file(train("whole", 20)), atol=0, rtol=0)
    assert read_description(tmp_path / "whole" / "model.safetensors").network["calibration"]["ss8"] != 1
    shutil.copy(tmp_path / "whole" / "pieces" / "state.pt.1", tmp_path / "mixed" / "pieces")
    with pytest.raises(InputError, match="different saves"):
        train("mixed", 20)


def test_training_the_trunk_leaves_the_scout_and_what_it_reads(dataset, tmp_path):
    shipped, chains = read_recipe("joint-continue"), list(read_chains([dataset]))
    sampling = replace(shipped.sampling, crops=(24,), batches=(1,), steered=1)
    recipe = replace(shipped, sampling=sampling, steps=2, seconds=None, compile=False, pieces=False)
    trainer = Trainer(recipe, chains[:10], chains[10:11], tmp_path, torch.device("cpu"), weights_file("joint"))
    trainer.run()
    before, after = load_file(weights_file("joint")), trainer.network.state_dict()
    changed = {name.partition(".")[0] for name in before if not torch.equal(before[name].float(), after[name])}
    assert changed == {"quick", "pair_encoder", "pair_blocks", "readout", "final", "steering"}
    assert {each.p for each in trainer.network.modules() if isinstance(each, torch.nn.Dropout)} == {0.3}
