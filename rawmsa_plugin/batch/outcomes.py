"""What became of each input, as a table and as JSON."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rawmsa_hooks import Prediction
from rawmsa_hooks.interfaces import Interface
from rawmsa_hooks.topology import protein_class
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.guard import refuse_foreign
from rawmsa_plugin._util.tables import as_text, table_text
from rawmsa_plugin.batch.ledger import ledger

RESULTS, MODELS = "results.tsv", "models.tsv"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """The result of a chain or a complex, or an input's failure. ``kept`` says that an earlier run's files hold."""

    name: str
    input: str
    status: Literal["done", "kept", "failed"]
    query: str | None = None
    length: int | None = None
    rows_read: int | None = None
    rows_kept: int | None = None
    effective_depth: float | None = None
    ss_reliability: float | None = None
    contact_reliability: float | None = None
    disordered: float | None = None
    protein_class: str | None = None
    domains: str | None = None
    paired_rows: int | None = None
    interface_score: float | None = None
    interface_contacts: int | None = None
    model_confidence: float | None = None
    messages: Sequence[str] = ()
    files: Sequence[str] = ()


def summarise(name: str, source: str, prediction: Prediction, messages: Sequence[str], files: Sequence[str]) -> Outcome:
    """Describe a finished prediction. Of several runs, the deepest is reported, and of interfaces the best."""
    run = prediction.deepest_run
    interface = max(prediction.interfaces, key=lambda each: each.score, default=None)
    return Outcome(
        name=name,
        input=source,
        status="done",
        query=prediction.name,
        length=len(prediction.sequence),
        rows_read=run.rows_read if run else None,
        rows_kept=run.rows_kept if run else None,
        effective_depth=run.effective_depth if run else None,
        ss_reliability=round(prediction.ss.reliability, 3) if prediction.ss else None,
        contact_reliability=round(prediction.contacts.reliability, 3) if prediction.contacts else None,
        disordered=round(float(prediction.disorder.disordered.mean()), 3) if prediction.disorder else None,
        protein_class=protein_class(prediction.topology.states) if prediction.topology else None,
        domains=",".join(f"{start + 1}..{stop}" for start, stop in prediction.domains),
        messages=messages,
        files=files,
        **interface_fields(interface),
    )


def interface_fields(interface: Interface | None) -> dict[str, Any]:
    """What an outcome says of an interface."""
    if interface is None:
        return {}
    score, contacts = round(interface.score, 3), interface.confident_contacts
    return {"paired_rows": interface.paired_rows, "interface_score": score, "interface_contacts": contacts}


def tally(outcomes: Sequence[Outcome]) -> dict[str, int]:
    """How many outcomes have each status."""
    return {status: sum(each.status == status for each in outcomes) for status in ("done", "kept", "failed")}


def require_own_results(table: Path) -> None:
    """Refuse a table that is someone else's."""
    refuse_foreign(table, "name\tinput\tstatus\tquery\t")


def record_results(table: Path, outcomes: Sequence[Outcome]) -> None:
    """Write one line an outcome, after the lines of earlier batches' other inputs."""
    columns = [name for name in Outcome.__dataclass_fields__ if name not in ("messages", "files")]
    columns.insert(columns.index("contact_reliability") + 1, "message")
    rows = [
        ["; ".join(each.messages) if name == "message" else getattr(each, name) for name in columns]
        for each in outcomes
    ]
    names, inputs = ({as_text(getattr(each, key)) for each in outcomes} for key in ("name", "input"))
    with ledger(table.parent, "results"):
        require_own_results(table)
        earlier = []
        if table.exists():
            with table.open(encoding="utf-8", errors="replace", newline="") as file:
                for row in csv.DictReader(file, delimiter="\t"):
                    is_superseded = row["name"] in names or (row["input"] in inputs and row["status"] == "failed")
                    if not is_superseded:
                        earlier.append([row.get(name) for name in columns])
        write_whole(table, table_text(columns, earlier + rows))
