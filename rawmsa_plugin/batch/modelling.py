"""Fold one prediction into a file, and put into words what the user should know of the model."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.folding.options import FoldOptions
from rawmsa_plugin.measurements.gathering import Given, gather_known, with_known

_DOUBTFUL, _DOUBTFUL_INTERFACE = 60, 30


class Modelled(NamedTuple):
    """The best model's mean confidence, the files that were written, and the messages."""

    confidence: float
    files: list[Path]
    messages: list[str]


def fold_to_file(
    prediction: Prediction,
    path: Path,
    options: FoldOptions,
    known: Given,
    device: str | None,
    details: Path | None = None,
) -> Modelled:
    """`known` adds restraints to those that the prediction remembers, and `details` gets a table of them all."""
    later = gather_known(known, None, prediction.sequence, prediction.chain_lengths)
    if details and not (later or prediction.known):
        raise InputError("--details lists known distances, and there are none; `rawmsa check` lists the predicted ones")
    from rawmsa_plugin.folding.files import write_models
    from rawmsa_plugin.folding.model import fold_with

    models = fold_with(options, prediction, later, device)
    files, confidence = write_models(models, path), float(models[0].confidence.mean())
    messages = [
        f"interface {name} has confidence {value:.0f} of 100"
        + (", so these chains may be misplaced" if value < _DOUBTFUL_INTERFACE else "")
        for name, value in models[0].interfaces.items()
    ]
    if max(prediction.copies) > 1:
        messages.append("the model has one copy of each chain, since no interface between copies is predicted")
    if later or prediction.known:
        messages += _about_known(with_known(prediction, later), path, details)
    if confidence < _DOUBTFUL:
        messages.append(f"the model's mean confidence is {confidence:.0f} of 100, so its fold may be wrong")
    return Modelled(confidence, files, messages)


def _about_known(prediction: Prediction, model: Path, details: Path | None) -> list[str]:
    from rawmsa_plugin.checking.agreement import compare
    from rawmsa_plugin.checking.details import details_table, known_summaries

    assert prediction.known is not None
    agreements = list(compare(replace(prediction, ss=None, rsa=None), prediction.known, model, None, None))
    if details:
        write_whole(details, details_table(agreements, prediction))
    return [
        each + ("" if details else "; `rawmsa check --details` lists them") for each in known_summaries(agreements[0])
    ]
