from dataclasses import replace

import numpy as np
import pytest

from rawmsa_hooks import InputError
from rawmsa_plugin import load_prediction, save_prediction
from rawmsa_plugin._util.files import write_together


def test_round_trip(prediction, stored):
    loaded = load_prediction(stored)
    assert (loaded.name, loaded.sequence, loaded.provenance) == (
        prediction.name,
        prediction.sequence,
        prediction.provenance,
    )
    np.testing.assert_array_equal(loaded.coverage, prediction.coverage)
    for name, feature in prediction.features().items():
        for key, array in feature.arrays().items():
            slack = {"atol": 2e-4, "rtol": 0.01} if array.ndim == 3 else {"rtol": 0}
            np.testing.assert_allclose(getattr(loaded.features()[name], key), array, **slack, strict=True)


def test_the_file_is_small_and_fits_the_scripts_of_trrosetta(stored, prediction):
    assert stored.stat().st_size < sum(each.nbytes for each in prediction.contacts.arrays().values()) / 3
    dist = np.load(stored)["dist"]
    assert (dist[dist[..., 5:].sum(-1) > 0.05][:, -1] > 0).all()  # they divide by it


def test_the_documented_keys(stored):
    with np.load(stored, allow_pickle=False) as arrays:
        shapes = {key: arrays[key].shape for key in arrays}
    per_residue = {
        "ss3": (3,),
        "ss8": (8,),
        "rsa4": (4,),
        "rsa2": (2,),
        "backbone_phi_bins": (36,),
        "backbone_psi_bins": (36,),
    }
    per_residue |= dict.fromkeys(["rsa", "asa", "backbone_phi", "backbone_psi", "coverage", "disorder"], ())
    per_residue |= {"topology": (5,), "ss_reliability": (), "contact_reliability": ()}
    per_residue |= {"contact": (147,), "dist": (147, 37), "omega": (147, 25), "theta": (147, 25), "phi": (147, 13)}
    scalars = dict.fromkeys(["format_version", "name", "sequence", "provenance"], ())
    scalars |= dict.fromkeys(["ss3_states", "ss8_states", "topology_states"], ()) | {
        "chain_lengths": (1,),
        "copies": (1,),
        "domains": (1, 2),
    }
    assert shapes == scalars | {key: (147, *shape) for key, shape in per_residue.items()}


def test_a_file_of_version_1_opens_whole(root):
    loaded = load_prediction(path := root / "tests" / "released" / "prediction-1.npz")
    assert (loaded.sequence, loaded.chain_lengths, loaded.provenance[0].rows_read) == ("CENRVWLG", (8,), 69)
    arrays = {name: array for feature in loaded.features().values() for name, array in feature.arrays().items()}
    assert len(arrays) == 13
    np.testing.assert_equal(arrays, {name: np.load(path)[name] for name in arrays})


def test_absent_features_stay_absent(prediction, tmp_path):
    save_prediction(replace(prediction, contacts=None, coverage=None), tmp_path / "x.npz")
    assert list(load_prediction(tmp_path / "x.npz").features()) == ["ss", "rsa", "disorder", "topology"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "newer release"),
        ({"rsa": np.zeros(3)}, "rsa has shape"),
        ({"name": np.array({})}, "not a whole"),
    ],
)
def test_a_changed_file_is_refused(stored, tmp_path, change, cause):
    with np.load(stored) as arrays:
        np.savez(tmp_path / "x.npz", **dict(arrays) | change)
    with pytest.raises(InputError, match=cause):
        load_prediction(tmp_path / "x.npz")


def test_a_cut_file_is_refused(stored, tmp_path):
    (tmp_path / "x.npz").write_bytes(stored.read_bytes()[:5000])
    with pytest.raises(InputError, match="not a whole prediction"):
        load_prediction(tmp_path / "x.npz")


def test_a_failed_write_leaves_the_old_files_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(IsADirectoryError):
        write_together({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert (tmp_path / "a").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
