"""The stored form of a prediction: a versioned .npz without pickles, which trRosetta's folding scripts also read."""

import io
import json
import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np

from rawmsa_hooks import InputError, Prediction, Provenance
from rawmsa_hooks.prediction import FEATURES
from rawmsa_plugin._util.files import PathLike, write_whole

FORMAT_VERSION = 1


def prediction_bytes(prediction: Prediction) -> bytes:
    """Return the content of the .npz."""
    features = prediction.features()
    provenance = {name: [asdict(run) for run in feature.provenance] for name, feature in features.items()}
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "name": prediction.name,
        "sequence": prediction.sequence,
        "provenance": json.dumps(provenance),
    }
    for feature in features.values():
        arrays |= feature.arrays()
    if prediction.coverage is not None:
        arrays["coverage"] = prediction.coverage
    if prediction.rsa is not None:
        arrays["asa"] = prediction.rsa.area(prediction.sequence)
        if prediction.rsa.rsa2 is not None:
            arrays["rsa2"] = prediction.rsa.rsa2
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def save_prediction(prediction: Prediction, path: PathLike) -> None:
    """Store a prediction so that `load_prediction` gives it back."""
    write_whole(path, prediction_bytes(prediction))


def load_prediction(path: PathLike) -> Prediction:
    """Load a stored prediction."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as stored:  # noqa: PTH123
            return _restore(stored)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a whole prediction as `rawmsa predict` writes it ({error})") from error


def _restore(stored: np.lib.npyio.NpzFile) -> Prediction:
    if (version := int(stored["format_version"])) > FORMAT_VERSION:
        raise InputError(f"format version {version} needs a newer release; this one reads up to {FORMAT_VERSION}")
    sequence = str(stored["sequence"])
    features: dict[str, Any] = {}
    for name, runs in json.loads(str(stored["provenance"])).items():
        arrays = {key: stored[key] for key in FEATURES[name].array_names() if key in stored}
        provenance = tuple(Provenance(**run | {"cautions": tuple(run["cautions"])}) for run in runs)
        features[name] = FEATURES[name](provenance=provenance, **arrays)
        if fault := features[name].fault(len(sequence)):
            raise InputError(fault)
    return Prediction(name=str(stored["name"]), sequence=sequence, coverage=stored.get("coverage"), **features)
