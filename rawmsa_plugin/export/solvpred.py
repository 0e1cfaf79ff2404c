"""Accessibility as MetaPSICOV's SOLVPRED writes it."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import text


def _solv(request: ExportRequest) -> str:
    rows = zip(request.prediction.sequence, request.prediction.require_rsa().rsa.tolist(), strict=True)
    return text(f"{number:4d} {letter} {rsa:6.3f}" for number, (letter, rsa) in enumerate(rows, 1))


FORMATS = (ExportFormat(name="solv", suffix=".solv", description="SOLVPRED's RSA", needs=("rsa",), render=_solv),)
