"""HTML that works offline. The templates escape users' text, and a policy bars every request to a network."""

import base64
import zlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from rawmsa_hooks.chains import chain_letter
from rawmsa_hooks.scales import Floats
from rawmsa_plugin.reports import palette
from rawmsa_plugin.reports.content import FAR, Content, Link, verdict
from rawmsa_plugin.reports.tracks import tracks_of

SIGNATURE = r"<!DOCTYPE html>\n<html lang=.en.>\n<head>\n.*default-src 'none'; style-src 'unsafe-inline'; script-src"
"""How every page of ours starts."""
VIEWER_FILE = "rawmsa-3Dmol.js"
_STEPS_AN_ANGSTROM = 4
_UNKNOWN = 255
_LISTED_RESTRAINTS, _LONGEST_IN_3D = 1000, 9999
_templates = Environment(
    loader=PackageLoader(__package__, "assets"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


@cache
def viewer_script() -> str:
    """3Dmol.js, after its licence."""
    licence, script = (
        (files(__package__) / "assets" / "viewer" / name).read_text("utf-8") for name in ("LICENSE", "3Dmol-min.js")
    )
    return f"/* {licence} */\n{script}"


def has_viewer(content: Content) -> bool:
    """Whether the page shows a structure."""
    return bool(content.model or content.reference) and len(content.prediction.sequence) <= _LONGEST_IN_3D


def prediction_page(content: Content, shares_viewer: bool = False) -> str:
    """Return the page of one prediction. With `shares_viewer`, it expects `VIEWER_FILE` in its folder."""
    return _templates.get_template("prediction.html").render(
        title=content.prediction.name,
        prediction=content.prediction,
        content=content,
        verdict=verdict,
        most_links=_LISTED_RESTRAINTS,
        has_viewer=has_viewer(content),
        viewer_file=VIEWER_FILE if shares_viewer else None,
        viewer_script=viewer_script,
        data=_data(content),
    )


def index_page(pages: Mapping[str, tuple[str, Mapping[str, str]]]) -> str:
    """Return a sortable table, given for each page's relative path its label and its facts."""
    columns = list(dict.fromkeys(label for _, facts in pages.values() for label in facts))
    rows = [(quote(path, errors="surrogateescape"), name, facts) for path, (name, facts) in pages.items()]
    return _templates.get_template("index.html").render(title=f"{len(pages)} predictions", columns=columns, rows=rows)


def _data(content: Content) -> dict[str, Any]:
    prediction, model, reference = content.prediction, content.model, content.reference
    shown = (model or reference) if has_viewer(content) else None
    packed = {
        "contact": prediction.contacts and _codes(prediction.contacts.contact, 100),
        "distance": _codes(content.distance, _STEPS_AN_ANGSTROM),
        "reference": _codes(reference.distances, _STEPS_AN_ANGSTROM) if reference and prediction.contacts else None,
        "error": model and _codes(model.aligned_error, 1),
        "atoms": shown and shown.pdb_text().encode(),
        "modelFile": model.path.read_bytes() if model and model.confidence is not None else None,
    }
    return {
        "sequence": prediction.sequence,
        "borders": content.borders,
        "chains": [chain_letter(chain) for chain in range(len(prediction.chain_lengths))],
        "tracks": list(tracks_of(content)),
        "verdictColours": palette.VERDICTS,
        "packed": {name: base64.b64encode(zlib.compress(each, 3)).decode() for name, each in packed.items() if each},
        "modelSuffix": model and model.path.suffix.lower(),
        "steps": _STEPS_AN_ANGSTROM,
        "unknown": _UNKNOWN,
        "far": FAR,
        "links": [_link(each) for each in content.links],
        "known": [_link(each) for each in content.known],
    }


def _link(link: Link) -> tuple[int, int, str, str]:
    return *link.pair, verdict(link.in_model), verdict(link.in_reference)


def _codes(values: Floats | None, steps: float) -> bytes | None:
    """A byte for each pair."""
    if values is None:
        return None
    return np.nan_to_num(np.minimum(values * steps, _UNKNOWN - 1), nan=_UNKNOWN).round().astype(np.uint8).tobytes()
