"""Every per-residue feature that a prediction has, as tracks for sequence viewers: GFF3, and Jalview's annotations."""

from collections.abc import Iterator
from urllib.parse import quote

import numpy as np

from rawmsa_hooks import ExportFormat, ExportRequest, Prediction
from rawmsa_hooks.scales import Floats, letters_of
from rawmsa_hooks.topology import TOPOLOGY_STATES
from rawmsa_plugin.export.common import plain_name, text
from rawmsa_plugin.export.psipred import smoothed_states
from rawmsa_plugin.export.segments import segments

# Terms of the Sequence Ontology.
_SS_TERMS = {"H": "alpha_helix", "E": "beta_strand"}
_TOPOLOGY_TERMS = {
    "S": "signal_peptide",
    "H": "transmembrane_helix",
    "B": "transmembrane_polypeptide_region",
    "i": "cytoplasmic_polypeptide_region",
    "o": "non_cytoplasmic_polypeptide_region",
}
_DISORDER_TERMS = {"1": "intrinsically_unstructured_polypeptide_region"}
_SHORTEST_DISORDER = 4
_JALVIEW_TOPOLOGY = {"S": "SP", "H": "M", "B": "B", "i": "i", "o": "o"}  # a lone H or S would be drawn as structure


def _regions(prediction: Prediction) -> Iterator[tuple[int, int, str, str]]:
    """Each region's first and last residue, its term, and its mean probability."""

    def scored(
        states: str, terms: dict[str, str], chances: Floats, shortest: int = 1
    ) -> Iterator[tuple[int, int, str, str]]:
        for state, first, last in segments(states, "".join(terms)):
            if last - first + 1 >= shortest:
                yield first, last, terms[state], f"{chances[first - 1 : last].mean():.3f}"

    if len(prediction.domains) > 1:
        yield from ((start + 1, stop, "polypeptide_domain", ".") for start, stop in prediction.domains)
    if prediction.ss:
        yield from scored(smoothed_states(prediction.ss), _SS_TERMS, prediction.ss.residue_reliability)
    if prediction.disorder:
        states = letters_of(prediction.disorder.disordered.astype(int), "01")
        yield from scored(states, _DISORDER_TERMS, prediction.disorder.disorder, _SHORTEST_DISORDER)
    if prediction.topology:
        states = prediction.topology.states
        chances = prediction.topology.topology[np.arange(len(states)), [TOPOLOGY_STATES.index(each) for each in states]]
        has_membrane = "H" in states or "B" in states
        yield from scored(states, _TOPOLOGY_TERMS if has_membrane else {"S": _TOPOLOGY_TERMS["S"]}, chances)


def _gff(request: ExportRequest) -> str:
    name = quote(plain_name(request), safe="|")
    lines = ["##gff-version 3", f"##sequence-region {name} 1 {len(request.prediction.sequence)}"]
    for first, last, term, score in sorted(_regions(request.prediction)):
        lines.append(f"{name}\trawmsa\t{term}\t{first}\t{last}\t{score}\t.\t.\tID={name}:{term}:{first}")
    return text(lines)


def _jalview(request: ExportRequest) -> str:
    prediction = request.prediction
    lines = ["JALVIEW_ANNOTATION", f"SEQUENCE_REF\t{plain_name(request)}"]
    if prediction.ss:
        lines.append("NO_GRAPH\tSecondary structure\t" + "|".join(smoothed_states(prediction.ss)).replace("C", ""))
    if prediction.topology:
        lines.append("NO_GRAPH\tTopology\t" + "|".join(_JALVIEW_TOPOLOGY[each] for each in prediction.topology.states))
    graphs = {
        "RSA": prediction.rsa.rsa if prediction.rsa else None,
        "Disorder": prediction.disorder.disorder if prediction.disorder else None,
    }
    for label, values in graphs.items():
        if values is not None:
            lines.append(f"LINE_GRAPH\t{label}\t" + "|".join(f"{value:.3f}" for value in values.tolist()))
    return text(lines)


FORMATS = (
    ExportFormat(name="gff3", suffix=".gff3", description="regions as GFF3", needs=(), render=_gff),
    ExportFormat(name="jalview", suffix=".jvannot", description="Jalview's annotation rows", needs=(), render=_jalview),
)
