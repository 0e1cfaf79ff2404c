"""Topology as DeepTMHMM's three lines, and as Rosetta's span file."""

from rawmsa_hooks import ExportFormat, ExportRequest, Topology
from rawmsa_hooks.topology import protein_class
from rawmsa_plugin.export.common import plain_name, text
from rawmsa_plugin.export.segments import segments


def _three_lines(request: ExportRequest) -> str:
    states = request.prediction.require(Topology).states
    inside = "P" if "B" in states else "I"  # a barrel's inside is the periplasm
    labels = states.translate(str.maketrans({"H": "M", "i": inside, "o": "O"}))
    return text([f">{plain_name(request)} | {protein_class(states)}", request.prediction.sequence, labels])


def _spans(request: ExportRequest) -> list[tuple[int, int]]:
    """The first and the last pose number of each membrane segment that has residues there."""
    spans = []
    for segment in segments(request.prediction.require(Topology).states, "HB"):
        residues = range(segment.first - 1, segment.last)
        present = [residue for residue in residues if request.sites is None or residue in request.sites]
        if present:
            spans.append((request.site(present[0]).pose_position, request.site(present[-1]).pose_position))
    return spans


def _span_file(request: ExportRequest) -> str:
    spans = _spans(request)
    length = (
        len(request.prediction.sequence)
        if request.sites is None
        else max(site.pose_position for site in request.sites.values())
    )
    header = [
        f"TM regions of {plain_name(request)}, predicted by rawmsa-plugin",
        f"{len(spans)} {length}",
        "antiparallel",
        "n2c",
    ]
    return text([*header, *(f"{first:6d}{last:6d}{first:6d}{last:6d}" for first, last in spans)])


def _about_spans(request: ExportRequest) -> str | None:
    return None if _spans(request) else "no membrane segment is predicted, so the span file lists none"


FORMATS = (
    ExportFormat(
        name="3line", suffix=".3line", description="DeepTMHMM's topology", needs=("topology",), render=_three_lines
    ),
    ExportFormat(
        name="span",
        suffix=".span",
        description="Rosetta's membrane spans",
        needs=("topology",),
        render=_span_file,
        renumbers=True,
        caution=_about_spans,
    ),
)
