"""The stored form of a prediction: a versioned .npz without pickles, which trRosetta's folding scripts also read."""

import io
import json
import zipfile
import zlib
from collections.abc import Container
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from isal import isal_zlib

from rawmsa_hooks import DistanceRestraint, InputError, Prediction, Provenance, Restraints, TorsionRestraint
from rawmsa_hooks.features import FEATURES
from rawmsa_hooks.scales import PAIR_BINS, Floats
from rawmsa_plugin._util.configs import from_table
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import PathLike

FORMAT_VERSION = 2
_NEGLIGIBLE, _MAY_BE_NEAR, _LEAST_HALF = 2e-4, 0.01, 1e-7
_VALUES_AT_ONCE = 1 << 17
_EXPONENT_SHIFT = (127 - 15) << 6  # from the bias of float32 to that of float16


class _Known(msgspec.Struct):
    """The restraints that the user gave, which are stored as JSON."""

    distances: tuple[DistanceRestraint, ...]
    torsions: tuple[TorsionRestraint, ...]


def prediction_bytes(prediction: Prediction) -> bytes:
    """Return the content of the .npz. ISA-L deflates it, since zlib would take longer than all the rest."""
    features = prediction.features()
    provenance = {name: [asdict(run) for run in feature.provenance] for name, feature in features.items()}
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "name": prediction.name,
        "sequence": prediction.sequence,
        "chain_lengths": prediction.chain_lengths,
        "copies": prediction.copies,
        "domains": prediction.domains,
        "coverage": prediction.coverage,
        "provenance": json.dumps(provenance),
    }
    if prediction.known:
        arrays["known"] = np.bytes_(msgspec.json.encode(_Known(prediction.known.distances, prediction.known.torsions)))
    for feature in features.values():
        arrays |= {**feature.arrays(), **feature.derived(prediction.sequence)}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    file._compressor = isal_zlib.compressobj(2, wbits=-15)  # type: ignore[attr-defined]
                    if name in PAIR_BINS:
                        _write_distributions(file, array, keeps_last_bin=name == "dist")
                    else:
                        np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def _write_distributions(file: IO[bytes], array: Floats, keeps_last_bin: bool) -> None:
    """Write L x L x bins probabilities in float16, with the negligible ones as zeros, which compress to nothing.

    trRosetta's scripts divide by the last distance bin of each pair that may be near, so that stays above zero.
    """
    np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": array.shape})
    for rows in np.array_split(array, 1 + array.size // _VALUES_AT_ONCE):
        halves = _rounded_halves(rows)
        halves[..., 0] = rows[..., 0] * (rows[..., 0] >= _NEGLIGIBLE)  # 'beyond 20 A' keeps all its digits
        if keeps_last_bin:
            np.copyto(
                halves[..., -1],
                rows[..., -1].clip(_LEAST_HALF),
                where=(rows[..., 0] < 1 - _MAY_BE_NEAR) & (halves[..., -1] == 0),
            )
        file.write(halves.tobytes())


def _rounded_halves(values: Floats) -> Floats:
    """Probabilities as float16 with six bits after the point. Shifting bits is far faster than NumPy's conversion."""
    bits = values.astype("<f4", copy=False).view("<u4")
    shortened = ((bits + (1 << 16)) >> 17).astype("<u2")  # the exponent and six bits, rounded
    return (((shortened - _EXPONENT_SHIFT) << 4) * (values >= _NEGLIGIBLE)).view("<f2")


def save_prediction(prediction: Prediction, path: PathLike) -> None:
    """Store a prediction so that `load_prediction` gives it back. The distributions over pairs keep two digits.

    Parameters
    ----------
    prediction
        From any providers.
    path
        The .npz file to write. It appears whole or not at all.

    Examples
    --------
    >>> save_prediction(Prediction(name="peptide", sequence="MKV"), "out/peptide.npz")
    >>> load_prediction("out/peptide.npz").sequence
    'MKV'
    """
    write_whole(path, prediction_bytes(prediction))


def load_prediction(path: PathLike) -> Prediction:
    """Load a prediction that this or any earlier release stored.

    Parameters
    ----------
    path
        An .npz file from `save_prediction` or ``rawmsa predict``.

    Examples
    --------
    >>> save_prediction(Prediction(name="peptide", sequence="MKV"), "out/peptide.npz")
    >>> load_prediction("out/peptide.npz").name
    'peptide'
    """
    return _load(path, ())


def load_without_distributions(path: PathLike) -> Prediction:
    """Load all but the distributions over pairs, which are most of a file."""
    return _load(path, PAIR_BINS)


def _load(path: PathLike, skipped: Container[str]) -> Prediction:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            return _restore(stored, skipped)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, KeyError, TypeError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a whole prediction as `rawmsa predict` writes it ({error})") from error


def _restore(stored: np.lib.npyio.NpzFile, skipped: Container[str]) -> Prediction:
    version = int(stored["format_version"])
    if version > FORMAT_VERSION:
        raise InputError(f"format version {version} needs a newer release; this one reads up to {FORMAT_VERSION}")
    sequence = str(stored["sequence"])
    provenance = from_table(dict[str, tuple[Provenance, ...]], json.loads(str(stored["provenance"])), "provenance")
    features: dict[str, Any] = {}
    for name, runs in provenance.items():
        feature_type = FEATURES[name].type
        arrays: dict[str, Any] = {
            key: stored[key] for key in feature_type.specs() if key in stored and key not in skipped
        }
        arrays |= {key: arrays[key].astype(np.float32, copy=False) for key in PAIR_BINS if key in arrays}
        features[name] = feature_type(provenance=runs, **arrays)
        features[name].validate(len(sequence))
    known = None
    if "known" in stored:
        given = msgspec.json.decode(stored["known"].item(), type=_Known)
        known = Restraints(sequence=sequence, distances=given.distances, torsions=given.torsions)
        known.validate(sequence)
    return Prediction(
        known=known,
        name=str(stored["name"]),
        sequence=sequence,
        chain_lengths=tuple(map(int, stored.get("chain_lengths", ()))),
        copies=tuple(map(int, stored.get("copies", ()))),
        coverage=stored.get("coverage"),
        **features,
    )
