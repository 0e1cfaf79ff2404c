"""The whole contact map, laid out as CCMpred's matrix."""

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_plugin.export.common import text


def _matrix(request: ExportRequest) -> str:
    contact = request.prediction.require_contacts().contact
    line = "%.5e\t" * len(contact)
    return text(line % tuple(row.tolist()) for row in contact)


FORMATS = (
    ExportFormat(
        name="ccmpred",
        suffix=".mat",
        description="an L x L matrix of probabilities, as CCMpred lays it out",
        needs=("contacts",),
        render=_matrix,
    ),
)
