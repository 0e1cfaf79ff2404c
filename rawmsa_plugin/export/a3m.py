"""The alignment again: clean and unwrapped, or with HH-suite's secondary structure rows."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import plain_name, text
from rawmsa_plugin.export.psipred import confidence_digits


def _clean(request: ExportRequest) -> str:
    rows = enumerate(request.require_alignment().letters, 1)
    return text(f">{f'row_{n}' if n > 1 else plain_name(request)}\n{row.tobytes().decode()}" for n, row in rows)


def _annotated(request: ExportRequest) -> str:
    ss = request.prediction.require_ss()
    return text([">ss_pred", ss.states, ">ss_conf", confidence_digits(ss)]) + _clean(request)


FORMATS = (
    ExportFormat(
        name="msa", suffix=".msa.a3m", description="the alignment as a clean A3M", needs=("alignment",), render=_clean
    ),
    ExportFormat(
        name="a3m",
        suffix=".ss.a3m",
        description="A3M with ss_pred and ss_conf, for hhmake",
        needs=("ss", "alignment"),
        render=_annotated,
    ),
)
