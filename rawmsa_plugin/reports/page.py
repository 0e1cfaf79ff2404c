"""Self-contained HTML. The templates escape users' text, and a policy bars every request."""

import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.reports.content import COLOURS, FAR, Content

SIGNATURE = r"<!DOCTYPE html>\n<html lang=.en.>\n<head>\n.*default-src 'none'; style-src 'unsafe-inline'; script-src"
"""How every page of ours starts."""
_STEPS_AN_ANGSTROM = 4
_UNKNOWN = 255
_LISTED_RESTRAINTS = 2000
_templates = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


def prediction_page(content: Content) -> str:
    """Return the page of one prediction."""
    prediction = content.prediction
    return _templates.get_template("prediction.html").render(
        title=prediction.name,
        prediction=prediction,
        content=content,
        most_links=_LISTED_RESTRAINTS,
        data=_data(content),
    )


def index_page(pages: Mapping[str, tuple[str, Mapping[str, str]]]) -> str:
    """Return a sortable table, given for each page's relative path its label and its facts."""
    columns = list(dict.fromkeys(label for _, facts in pages.values() for label in facts))
    rows = [(quote(path, errors="surrogateescape"), name, facts) for path, (name, facts) in pages.items()]
    return _templates.get_template("index.html").render(title=f"{len(pages)} predictions", columns=columns, rows=rows)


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
        "borders": content.borders,
        "chains": [chain_letter(chain) for chain in range(len(prediction.chain_lengths))],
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
