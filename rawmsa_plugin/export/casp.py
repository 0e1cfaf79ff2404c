"""Contact lists: CASP's RR in its three dialects, and PSICOV's."""

import numpy as np

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_hooks.features import RankedPairs
from rawmsa_plugin.export.common import about_confold, lacks_distributions, plain_name, text, wrap
from rawmsa_plugin.restraints.selection import select

_LISTED = 0.0005  # by default, every pair whose probability shows in three decimals
_MOST_DISTRIBUTIONS = 40_000
_KEYWORDS = ("END", "TER", "TARGET", "REMARK", "PARENT", "PFRMAT", "METHOD", "RMODE")


def _pairs(request: ExportRequest) -> RankedPairs:
    return select(request.prediction.require_contacts(), request.selection, _LISTED)


def _rows(request: ExportRequest, bounds: str) -> list[str]:
    i, j, probability = _pairs(request)
    rows = zip((i + 1).tolist(), (j + 1).tolist(), probability.tolist(), strict=True)
    return [f"{first} {second} {bounds}{p:.4f}" for first, second, p in rows]


def _header(request: ExportRequest) -> list[str]:
    return ["PFRMAT RR", f"TARGET {plain_name(request)}", "AUTHOR rawmsa-plugin", "METHOD rawmsa-plugin"]


def _sequence_lines(sequence: str) -> list[str]:
    """Lines of up to 50 letters. A break moves back where a line would start with what readers take for a keyword."""
    lines, start = [], 0
    while start < len(sequence):
        stop = start + 50
        while sequence.startswith(_KEYWORDS, stop):
            stop -= 1
        if sequence.startswith(_KEYWORDS, start):
            stop = start + 1
        lines.append(sequence[start:stop])
        start = stop
    return lines


def _classic(request: ExportRequest) -> str:
    return text(
        [*_header(request), "MODEL 1", *_sequence_lines(request.prediction.sequence), *_rows(request, "0 8 "), "END"]
    )


def _casp14(request: ExportRequest, mode: int, rows: list[str]) -> str:
    remarks = [f"REMARK SEQUENCE {line}" for line in wrap(request.prediction.sequence, 50)]
    return text([*_header(request), *remarks, f"RMODE {mode}", "MODEL 1", *rows, "END"])


def _distributions(request: ExportRequest) -> str:
    dist = request.prediction.require_contacts().dist
    if dist is None:
        raise lacks_distributions("rr-casp14-distances")
    i, j = (part[:_MOST_DISTRIBUTIONS] for part in _pairs(request)[:2])
    ten = np.c_[dist[i, j, 1:].reshape(-1, 9, 4).sum(-1), dist[i, j, 0]]
    totals = ten.cumsum(1, dtype=float)
    thousandths = np.diff(np.rint(1000 * totals / totals[:, -1:]), prepend=0)  # rounded so that they still sum to 1
    values = np.c_[thousandths[:, :3].sum(1), thousandths] / 1000
    rows = zip(i.tolist(), j.tolist(), values.tolist(), strict=True)
    return _casp14(request, 2, [f"{a + 1} {b + 1} " + " ".join(f"{p:.3f}" for p in row) for a, b, row in rows])


FORMATS = tuple(
    ExportFormat(
        name=name,
        suffix=suffix,
        description=description,
        needs=("contacts",),
        render=render,
        caution=about_confold if name == "rr" else None,
    )
    for name, suffix, description, render in (
        ("rr", ".rr", "classic CASP RR, with the sequence", _classic),
        ("rr-casp14", ".casp14.rr", "CASP14 RR, format 1", lambda request: _casp14(request, 1, _rows(request, ""))),
        ("rr-casp14-distances", ".casp14-distances.rr", "CASP14 RR, format 2: ten distance bins", _distributions),
        ("psicov", ".psicov", "PSICOV's list", lambda request: text(_rows(request, "0 8 "))),
    )
)
