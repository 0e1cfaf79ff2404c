import json
from pathlib import Path

import pytest
import torch

from rawmsa_hooks import InputError
from rawmsa_plugin.networks.checkpoints import build_network, load_checkpoint, save_checkpoint
from rawmsa_plugin.networks.locations import SHIPPED


@pytest.fixture
def saved(tmp_path):
    save_checkpoint(build_network({"architecture": "cmap", "layers": 1}), path := tmp_path / "m.safetensors", 5, {})
    return path


def test_shipped_weights_load_and_have_cards():
    paths = list(SHIPPED.glob("*.safetensors"))
    assert len(paths) == 8
    assert sum(path.stat().st_size for path in paths) < 60e6
    for path in paths:
        assert not load_checkpoint(path).training
        assert f"`{path.stem}`" in (SHIPPED / "README.md").read_text()


def test_loading_leaves_the_hosts_random_numbers_alone(saved):
    before = torch.get_rng_state()
    load_checkpoint(saved)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("renames", range(3))
def test_a_crash_leaves_the_old_checkpoint_or_the_new_one(saved, monkeypatch, renames):
    done, rename = [], Path.replace

    def dying(self, target):
        if len(done) == renames:
            raise KeyboardInterrupt
        done.append(rename(self, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        save_checkpoint(build_network({"architecture": "cmap", "layers": 2}), saved, 6, {})
    assert load_checkpoint(saved).config.layers == (2 if renames == 2 else 1)


def test_a_damaged_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:-1] + b"?")
    with pytest.raises(InputError, match="checksum"):
        load_checkpoint(saved)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"trained_steps": 0}, "never trained"),
        ({"format_version": 4}, "newer release"),
        ({"network": {"architecture": "cmap", "layers": 2}}, "do not fit"),
        ({"network": {"architecture": "cmap", "layer": 2}}, "unknown field `layer`"),
    ],
)
def test_a_wrong_description_is_refused(saved, change, cause):
    description = saved.with_suffix(".json")
    description.write_text(json.dumps(json.loads(description.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_checkpoint(saved)
