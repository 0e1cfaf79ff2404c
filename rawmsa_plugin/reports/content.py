"""What a page and a figure both show."""

from dataclasses import dataclass, replace

import numpy as np

from rawmsa_hooks import ExportRequest, Host, Prediction, Selection
from rawmsa_hooks.chains import BETWEEN_CHAINS, chain_letter, chain_spans, separation
from rawmsa_hooks.scales import CONTACT_DISTANCE, Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.restraints.potentials import DISTANCE_CENTRES

COLOURS = {
    "H": "#c2453d",
    "E": "#d9a21b",
    "C": "#9aa5b1",
    "rsa": "#2a7ab0",
    "depth": "#5b6b7b",
    "right": "#0a8f6c",
    "wrong": "#d1341f",
}
FAR = 20.0


@dataclass(frozen=True, kw_only=True)
class Link:
    """A chosen restraint. `actual` is its distance in the reference, if that has both residues."""

    i: int
    j: int
    upper: float
    weight: float
    actual: float | None

    @property
    def right(self) -> bool | None:
        """Whether the reference has this contact."""
        return None if self.actual is None else self.actual < CONTACT_DISTANCE


@dataclass(frozen=True, eq=False, kw_only=True)
class Content:
    """`distance` is each pair's median predicted distance, or `FAR`. `reference` is the same in a structure, or NaN."""

    prediction: Prediction
    distance: Floats | None
    reference: Floats | None
    links: list[Link]

    def label(self, residue: int) -> str:
        """A residue's number and letter; in a complex, after its chain."""
        site = ExportRequest(prediction=self.prediction).site(residue)
        return f"{f'{site.chain}:' if self.borders else ''}{site.number} {site.letter}"

    @property
    def borders(self) -> list[int]:
        """The first residue of each chain but the first."""
        return [span.start for span in chain_spans(self.prediction.chain_lengths)[1:]]

    @property
    def interface_links(self) -> list[Link]:
        """The restraints between chains."""
        lengths = self.prediction.chain_lengths
        return [link for link in self.links if separation(lengths, link.i, link.j) == BETWEEN_CHAINS]

    def facts(self) -> dict[str, str]:
        """The headline figures, by label."""
        prediction = self.prediction
        facts = {"Residues": f"{len(prediction.sequence)}"}
        deepest = prediction.deepest_run
        if deepest:
            facts["Model"] = ", ".join(dict.fromkeys(run.model for run in prediction.provenance))
        if deepest and deepest.effective_depth is not None:
            facts["Rows used"] = f"{deepest.rows_kept} of {deepest.rows_read}"
            facts["Effective depth"] = f"{deepest.effective_depth:.1f}"
        if prediction.ss:
            facts["Expected Q3"] = f"{prediction.ss.reliability:.0%}"
        if prediction.contacts:
            facts["Expected top-L precision"] = f"{prediction.contacts.reliability:.0%}"
            facts["Restraints"] = f"{len(self.links)}"
        if prediction.known:
            facts["Known distances"] = f"{len(prediction.known.distances)}"
        for interface in prediction.interfaces:
            paired = "" if interface.paired_rows is None else f", from {interface.paired_rows} paired rows"
            facts[f"Interface {'-'.join(map(chain_letter, interface.chains))}"] = f"{interface.score:.2f}{paired}"
        judged = [link.right for link in self.links if link.right is not None]
        if judged:
            facts["Right in the reference"] = f"{sum(judged)} of {len(judged)}"
        return facts


def gather(
    prediction: Prediction,
    reference: PathLike | None = None,
    chain: str | None = None,
    selection: Selection | None = None,
    host: Host | None = None,
) -> Content:
    """Choose the restraints through the hooks, and measure them in the reference's first model."""
    actual = None if reference is None else _reference_distances(prediction, reference, chain)
    if prediction.contacts is None:
        return Content(prediction=prediction, distance=None, reference=None, links=[])
    links = []
    for each in (host or default_host()).restraints(replace(prediction, known=None), selection).distances:
        i, j = sorted((each.first.residue, each.second.residue))
        measured = None if actual is None or np.isnan(actual[i, j]) else float(actual[i, j])
        links.append(Link(i=i, j=j, upper=each.upper, weight=each.weight, actual=measured))
    distance = None
    dist = prediction.contacts.dist
    if dist is not None:
        distance = np.append(DISTANCE_CENTRES, FAR)[[(row[:, 1:].cumsum(1) < 0.5).sum(1) for row in dist]]
        np.fill_diagonal(distance, 0)
    return Content(prediction=prediction, distance=distance, reference=actual, links=links)


def _reference_distances(prediction: Prediction, path: PathLike, chain: str | None) -> Floats:
    from rawmsa_plugin.structures.geometry import true_distances
    from rawmsa_plugin.structures.measuring import backbone_of
    from rawmsa_plugin.structures.reading import read_structure

    structure = read_structure(path, prediction.sequence, chain, prediction.chain_lengths)
    return true_distances(backbone_of(structure, len(prediction.sequence)), prediction.sequence)
