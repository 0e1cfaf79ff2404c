"""The contacts between chains, as a table."""

from dataclasses import replace

from rawmsa_hooks import ExportFormat, ExportRequest
from rawmsa_hooks.chains import BETWEEN_CHAINS
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.restraints.selection import select

_LISTED = 0.05
_COLUMNS = ("chain1", "residue1", "letter1", "chain2", "residue2", "letter2", "probability")


def _table(request: ExportRequest) -> str:
    selection = replace(request.selection, min_separation=BETWEEN_CHAINS)
    rows = []
    for i, j, probability in zip(
        *(each.tolist() for each in select(request.prediction.require_contacts(), selection, _LISTED)), strict=True
    ):
        first, second = request.site(i), request.site(j)
        rows.append((first.chain, first.number, first.letter, second.chain, second.number, second.letter, probability))
    return table_text(_COLUMNS, rows)


FORMATS = (
    ExportFormat(
        name="interface",
        suffix=".interface.tsv",
        description="the contacts between chains, best first",
        needs=("contacts", "complex"),
        render=_table,
        complexes=True,
    ),
)
