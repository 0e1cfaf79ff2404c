"""Gather all that a user gave about one target."""

import os
from collections.abc import Sequence
from dataclasses import replace

from rawmsa_hooks import Prediction, Restraints
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin.measurements.files import read_restraints

type Given = PathLike | Restraints | Sequence[PathLike | Restraints] | None


def gather_known(restraints: Given, templates: Given, sequence: str, chain_lengths: Sequence[int]) -> Restraints | None:
    """Read and merge files of restraints, templates and ready `Restraints`. None means that nothing was given."""
    parts = [
        each if isinstance(each, Restraints) else read_restraints(each, sequence, chain_lengths)
        for each in listed(restraints)
    ]
    for each in listed(templates):
        from rawmsa_plugin.measurements.templates import read_template

        parts.append(each if isinstance(each, Restraints) else read_template(each, sequence, chain_lengths))
    if not parts:
        return None
    known = Restraints(sequence=sequence, chain_lengths=tuple(chain_lengths))
    for part in parts:
        known = known.merged(part)
    known.require_usable(sequence)
    return known


def listed(given: Given) -> Sequence[PathLike | Restraints]:
    """One item, several or none, as a sequence."""
    return [given] if isinstance(given, str | os.PathLike | Restraints) else given or ()


def with_known(prediction: Prediction, restraints: Given) -> Prediction:
    """The prediction with these restraints beside those that it remembers. They do not steer it."""
    known = gather_known(
        [*listed(restraints), *listed(prediction.known)], None, prediction.sequence, prediction.chain_lengths
    )
    return replace(prediction, known=known)
