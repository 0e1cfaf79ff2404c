"""Measured disorder and topology, in the notations of CAID, TMbed and DeepTMHMM."""

from itertools import groupby
from pathlib import Path

from rawmsa_hooks import InputError
from rawmsa_plugin._util.streams import naming, open_text
from rawmsa_plugin.structures.states import UNKNOWN

NOTATIONS = {
    "disorder": {"0": "0", "1": "1", UNKNOWN: "-?"},
    "topology": {"S": "S", "H": "HhM", "B": "Bb", "i": "iI1P", "o": "oO2", UNKNOWN: "U.-?"},
}
"""For each kind of label, each of our states and the letters that stand for it."""


def read_states(labels: str, kind: str, length: int) -> str:
    """Turn one protein's labels into our states."""
    state_of = {letter: state for state, letters in NOTATIONS[kind].items() for letter in letters}
    unknown = set(labels) - state_of.keys()
    if unknown:
        raise InputError(f"{min(unknown)!r} is no {kind} label; use {''.join(state_of)}")
    if len(labels) != length:
        raise InputError(f"there are {len(labels)} {kind} labels for {length} residues")
    return labels.translate(str.maketrans(state_of))


def kind_of(letters: set[str]) -> str:
    """Whether labels that use these letters are of disorder or of topology."""
    return "disorder" if letters <= set("".join(NOTATIONS["disorder"].values())) else "topology"


def read_annotations(path: Path, kind: str) -> dict[str, str]:
    """Read records of a title, a sequence and its labels, and return the states by sequence."""
    states: dict[str, str] = {}
    title = ""
    with naming(path), open_text(path) as text:
        lines = (line.strip() for line in text if line.strip() and not line.startswith("#"))
        for is_title, group in groupby(lines, lambda line: line.startswith(">")):
            if is_title:
                *_, title = group
                continue
            record = list(group)
            with naming(repr(title)):
                if len(record) % 2:
                    raise InputError("a record needs a '>' line, the sequence and its labels, on equally many lines")
                sequence, labels = "".join(record[: len(record) // 2]).upper(), "".join(record[len(record) // 2 :])
                found = read_states(labels, kind, len(sequence))
                if states.setdefault(sequence, found) != found:
                    raise InputError("an earlier record has the same sequence and other labels")
        if not states:
            raise InputError("there is no labelled sequence")
    return states
