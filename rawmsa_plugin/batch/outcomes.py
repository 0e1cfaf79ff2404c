"""What became of each input, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from rawmsa_hooks import Prediction
from rawmsa_plugin._util.tables import table_text


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One chain's result, or one input's failure. ``kept`` means that an earlier run's files still hold."""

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
    messages: Sequence[str] = ()
    files: Sequence[str] = ()


def summarise(name: str, source: str, prediction: Prediction, messages: Sequence[str], files: Sequence[str]) -> Outcome:
    """Describe a finished prediction. Of several runs, the deepest is reported."""
    run = max(prediction.provenance, key=lambda run: run.effective_depth, default=None)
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
        messages=messages,
        files=files,
    )


def results_table(outcomes: Sequence[Outcome]) -> str:
    """One line an outcome, tab-separated."""
    columns = [name for name in Outcome.__dataclass_fields__ if name not in ("messages", "files")]
    rows = ([*(getattr(each, name) for name in columns), "; ".join(each.messages)] for each in outcomes)
    return table_text([*columns, "message"], rows)
