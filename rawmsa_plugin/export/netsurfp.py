"""NetSurfP's table. A column that was not predicted stays empty."""

from functools import partial
from typing import Any

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_hooks.scales import SS3_STATES, SS8_STATES
from rawmsa_plugin.export.common import plain_name, text

_Q8_ORDER = "GHIBESTC"


def _table(request: ExportRequest, header_separator: str) -> str:
    sequence, ss, rsa = request.prediction.sequence, request.prediction.require_ss(), request.prediction.require_rsa()
    length, disorder = len(sequence), request.prediction.disorder
    columns: dict[str, Any] = {"id": [plain_name(request)] * length, "seq": sequence, "n": range(1, length + 1)}
    columns |= {"rsa": rsa.rsa, "asa": rsa.area(sequence), "q3": ss.states}
    columns |= {f"p[q3_{state}]": column for state, column in zip(SS3_STATES, ss.ss3.T, strict=True)}
    columns["q8"] = ss.states8
    columns |= {f"p[q8_{state}]": None if ss.ss8 is None else ss.ss8[:, SS8_STATES.index(state)] for state in _Q8_ORDER}
    columns |= {"phi": ss.backbone_phi, "psi": ss.backbone_psi, "disorder": disorder and disorder.disorder}
    cells = (
        [""] * length
        if column is None
        else [f"{cell:.4f}" if hasattr(column, "dtype") else str(cell) for cell in column]
        for column in columns.values()
    )
    return text([header_separator.join(columns), *map(",".join, zip(*cells, strict=True))])


def _caution(request: ExportRequest) -> str | None:
    return None if request.prediction.disorder else "disorder was not predicted, so that column is empty"


FORMATS = tuple(
    ExportFormat(
        name=f"netsurfp{version}",
        suffix=f".netsurfp{version}.csv",
        description=f"NetSurfP-{version}'s table",
        needs=("ss", "rsa"),
        uses=("disorder",),
        caution=_caution,
        render=partial(_table, header_separator=separator),
    )
    for version, separator in ((2, ","), (3, ", "))
)
