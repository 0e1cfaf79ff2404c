"""Self-contained HTML. Users' text goes in only through `escape`, and a policy bars every request."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import numpy as np

from rawmsa_hooks.scales import Floats
from rawmsa_plugin.reports.content import COLOURS, FAR, Content

_ASSETS = Path(__file__).parent / "assets"
_STEPS_AN_ANGSTROM = 4
_UNKNOWN = 255
_LISTED_RESTRAINTS = 2000


def prediction_page(content: Content) -> str:
    """Return the page of one prediction."""
    prediction = content.prediction
    facts = "".join(f"<div><dt>{label}</dt><dd>{escape(value)}</dd></div>" for label, value in content.facts().items())
    body = [
        f'<dl class="facts">{facts}</dl>',
        *(f'<p class="caution">{escape(each)}</p>' for each in prediction.cautions),
    ]
    body.append(_asset("tracks.html"))
    if prediction.contacts:
        body.append(Template(_asset("map.html")).substitute(restraints=_restraint_table(content)))
    data = json.dumps(_data(content)).replace("<", "\\u003c")
    body.append(f'<div id="tip" hidden></div><script type="application/json" id="data">{data}</script>')
    return _page(prediction.name, body, ["sort.js", "prediction.js"])


def index_page(pages: Mapping[str, tuple[str, Mapping[str, str]]]) -> str:
    """Return a sortable table, given for each page's relative path its label and its facts."""
    columns = list(dict.fromkeys(label for _, facts in pages.values() for label in facts))
    rows = (
        [
            f'<a href="{quote(path, errors="surrogateescape")}">{escape(name)}</a>',
            *(escape(facts.get(label, "")) for label in columns),
        ]
        for path, (name, facts) in pages.items()
    )
    return _page(f"{len(pages)} predictions", [_table(["Name", *columns], rows)], ["sort.js"])


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _page(title: str, body: Iterable[str], scripts: Iterable[str]) -> str:
    return Template(_asset("page.html")).substitute(
        title=escape(title), style=_asset("style.css"), body="\n".join(body), script="\n".join(map(_asset, scripts))
    )


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th><button>{label}</button></th>" for label in header)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"


def _restraint_table(content: Content) -> str:
    if not content.links:
        return "<p>No contact is likely enough to be chosen.</p>"
    sequence, rows = content.prediction.sequence, []
    for link in content.links[:_LISTED_RESTRAINTS]:
        cells = [escape(f"{k + 1} {sequence[k]}") for k in (link.i, link.j)] + [
            f"{link.weight:.3f}",
            f"{link.upper:.1f}",
        ]
        if content.reference is not None:
            verdict = "right" if link.right else "wrong"
            cells.append("" if link.actual is None else f'<span class="{verdict}">{link.actual:.1f} {verdict}</span>')
        rows.append(cells)
    header = ["i", "j", "Probability", "Bound, Å"] + ["Reference, Å"] * (content.reference is not None)
    rest = f"<p>These are the first {len(rows)} of {len(content.links)}.</p>" * (len(rows) < len(content.links))
    return _table(header, rows) + rest


def _data(content: Content) -> dict[str, Any]:
    def rounded(values: Floats | None) -> list[float] | None:
        return None if values is None else values.astype(float).round(2).tolist()

    def packed(values: Floats | None, steps: float) -> str | None:
        if values is None:
            return None
        codes = np.nan_to_num(np.minimum(values * steps, _UNKNOWN - 1), nan=_UNKNOWN).round().astype(np.uint8)
        return base64.b64encode(codes.tobytes()).decode()

    prediction = content.prediction
    ss, rsa, contacts = prediction.ss, prediction.rsa, prediction.contacts
    return {
        "sequence": prediction.sequence,
        "colours": COLOURS,
        "coverage": rounded(prediction.coverage),  # type: ignore[arg-type]
        "states": ss and ss.states,
        "stateConfidence": ss and rounded(ss.residue_reliability),
        "rsa": rsa and rounded(rsa.rsa),
        "rsaConfidence": rsa and rounded(None if rsa.rsa2 is None else rsa.rsa2.max(1)),
        "percent": contacts and packed(contacts.contact, 100),
        "distance": packed(content.distance, _STEPS_AN_ANGSTROM),
        "reference": packed(content.reference, _STEPS_AN_ANGSTROM),
        "steps": _STEPS_AN_ANGSTROM,
        "unknown": _UNKNOWN,
        "far": FAR,
        "links": [(link.i, link.j, link.right) for link in content.links],
    }
