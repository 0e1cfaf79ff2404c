"""The alignment again: unwrapped, with its titles and insertions, or with HH-suite's secondary structure rows."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import text
from rawmsa_plugin.export.psipred import confidence_digits, smoothed_states
from rawmsa_plugin.msa.a3m import a3m_text


def _clean(request: ExportRequest) -> str:
    return a3m_text(request.require_alignment())


def _annotated(request: ExportRequest) -> str:
    ss = request.prediction.require_ss()
    return text([">ss_pred", smoothed_states(ss), ">ss_conf", confidence_digits(ss)]) + _clean(request)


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
