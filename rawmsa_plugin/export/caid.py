"""Disorder as predictors submit it to CAID."""

from rawmsa_hooks import Disorder, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import plain_name, text


def _caid(request: ExportRequest) -> str:
    disorder = request.prediction.require(Disorder)
    rows = zip(request.prediction.sequence, disorder.disorder.tolist(), disorder.disordered.tolist(), strict=True)
    lines = (f"{number}\t{letter}\t{score:.3f}\t{state:d}" for number, (letter, score, state) in enumerate(rows, 1))
    return text([f">{plain_name(request)}", *lines])


FORMATS = (
    ExportFormat(name="caid", suffix=".caid", description="CAID's disorder scores", needs=("disorder",), render=_caid),
)
