"""Secondary structure as PSIPRED writes it, and as CONFOLD2 reads it."""

import re

import numpy as np

from rawmsa_hooks import ExportFormat, ExportRequest, SecondaryStructure
from rawmsa_plugin.export.common import about_confold, plain_name, text, wrap

_BLOCK = 60
_LONE_RESIDUE = re.compile("(?<!H)H(?!H)|(?<!E)E(?!E)")


def smoothed_states(ss: SecondaryStructure) -> str:
    """The likeliest states, but as in PSIPRED's files, with no helix or strand of one residue."""
    states = ss.states
    while lone := _LONE_RESIDUE.search(states):
        before, after = states[: lone.start()], states[lone.end() :]
        is_enclosed = before and before[-1] == after[:1]
        states = before + (before[-1] if is_enclosed else "C") + after
    return states


def confidence_digits(ss: SecondaryStructure) -> str:
    """PSIPRED's 0 to 9: ten times the lead of the likeliest state over the second."""
    ranked = np.sort(ss.ss3, axis=1)
    return "".join(map(str, (10 * (ranked[:, 2] - ranked[:, 1])).astype(int).clip(0, 9).tolist()))


def _ss2(request: ExportRequest) -> str:
    ss = request.prediction.require_ss()
    rows = enumerate(zip(request.prediction.sequence, smoothed_states(ss), ss.ss3.tolist(), strict=True), 1)
    records = (f"{n:4d} {letter} {state}  {c:6.3f} {h:6.3f} {e:6.3f}" for n, (letter, state, (h, e, c)) in rows)
    return text(["# PSIPRED VFORMAT (PSIPRED V4.0)", "", *records])


def _horiz(request: ExportRequest) -> str:
    ss, lines = request.prediction.require_ss(), ["# PSIPRED HFORMAT (PSIPRED V4.0)"]
    tracks = (
        wrap(track, _BLOCK) for track in (confidence_digits(ss), smoothed_states(ss), request.prediction.sequence)
    )
    for block, (digits, states, letters) in enumerate(zip(*tracks, strict=True)):
        ruler = "".join(f"{block * _BLOCK + tick:10d}" for tick in range(10, len(letters) + 1, 10))
        lines += ["", ""] if block else [""]
        lines += [f"Conf: {digits}", f"Pred: {states}", f"  AA: {letters}", *([f"      {ruler}"] if ruler else [])]
    return text(lines)


def _fasta(request: ExportRequest) -> str:
    return text([f">{plain_name(request)}", smoothed_states(request.prediction.require_ss())])


FORMATS = (
    ExportFormat(name="ss2", suffix=".ss2", description="PSIPRED's vertical format", needs=("ss",), render=_ss2),
    ExportFormat(
        name="horiz", suffix=".horiz", description="PSIPRED's horizontal format", needs=("ss",), render=_horiz
    ),
    ExportFormat(
        name="ss-fasta",
        suffix=".ss",
        description="H, E and C as FASTA, for CONFOLD2",
        needs=("ss",),
        render=_fasta,
        caution=about_confold,
    ),
)
