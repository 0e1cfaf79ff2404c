"""What a page and a figure both show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rawmsa_hooks import DistanceRestraint, ExportRequest, Host, Prediction, Restraints, Selection
from rawmsa_hooks.chains import BETWEEN_CHAINS, chain_letter, chain_spans, separation
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin._util.messages import depth_text
from rawmsa_plugin.checking.agreement import Measured, measure_restraints
from rawmsa_plugin.reports.shown import Shown
from rawmsa_plugin.restraints.belief import contradicted
from rawmsa_plugin.restraints.potentials import DISTANCE_CENTRES

FAR = 20.0


@dataclass(frozen=True)
class Link:
    """A restraint, and what `rawmsa check` measures of it in the model and the reference, if they have its atoms."""

    restraint: DistanceRestraint
    in_model: Measured | None
    in_reference: Measured | None
    is_contradicted: bool

    @property
    def pair(self) -> tuple[int, int]:
        """Its two residues, the lower first."""
        i, j = sorted((self.restraint.first.residue, self.restraint.second.residue))
        return i, j


def verdict(measured: Measured | None) -> str:
    """``met``, ``missed`` or ``untested``."""
    return "untested" if measured is None else "met" if measured.is_satisfied else "missed"


@dataclass(frozen=True, eq=False, kw_only=True)
class Content:
    """`distance` is each pair's median predicted distance, or `FAR`. `links` are predicted, and `known` the user's."""

    prediction: Prediction
    distance: Floats | None
    model: Shown | None
    reference: Shown | None
    links: list[Link]
    known: list[Link]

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
        return [link for link in self.links if separation(self.prediction.chain_lengths, *link.pair) == BETWEEN_CHAINS]

    def facts(self) -> dict[str, str]:
        """The headline figures, by label."""
        prediction = self.prediction
        facts = {"Residues": f"{len(prediction.sequence)}"}
        if self.model and self.model.confidence is not None:
            facts["Model confidence"] = f"{np.nanmean(self.model.confidence):.0f} of 100"
        deepest = prediction.deepest_run
        if deepest:
            facts["Network"] = ", ".join(dict.fromkeys(run.model for run in prediction.provenance))
        if deepest and deepest.effective_depth is not None:
            facts["Rows used"] = f"{deepest.rows_kept} of {deepest.rows_read}"
            facts["Effective depth"] = depth_text(deepest.effective_depth, deepest.rows_kept, deepest.rows_read)
        if prediction.ss:
            facts["Expected Q3"] = f"{prediction.ss.reliability:.0%}"
        if prediction.contacts:
            facts["Expected top-L precision"] = f"{prediction.contacts.reliability:.0%}"
            facts["Restraints"] = f"{len(self.links)}"
        if self.known:
            facts["Your distances"] = f"{len(self.known)}"
        for interface in prediction.interfaces:
            paired = "" if interface.paired_rows is None else f", from {interface.paired_rows} paired rows"
            facts[f"Interface {'-'.join(map(chain_letter, interface.chains))}"] = f"{interface.score:.2f}{paired}"
        tallies = {
            "Met in the reference": [link.in_reference for link in self.links],
            "Yours met in the model": [link.in_model for link in self.known],
        }
        for label, measures in tallies.items():
            tested = [each.is_satisfied for each in measures if each]
            if tested:
                facts[label] = f"{sum(tested)} of {len(tested)}"
        return facts


def gather(
    prediction: Prediction,
    reference: PathLike | None = None,
    chain: str | None = None,
    selection: Selection | None = None,
    host: Host | None = None,
    model: PathLike | None = None,
) -> Content:
    """Choose the restraints through the hooks, and measure them in the first model of each structure file."""
    folded = None if model is None else Shown.read(model, prediction)
    true = None if reference is None else Shown.read(reference, prediction, chain)
    doubted = contradicted(prediction)

    def links_of(distances: Sequence[DistanceRestraint]) -> list[Link]:
        bounded = Restraints(sequence=prediction.sequence, distances=tuple(distances))
        in_model, in_reference = (
            {each.restraint: each for each in measure_restraints(bounded, shown.structure)} if shown else {}
            for shown in (folded, true)
        )
        return [Link(each, in_model.get(each), in_reference.get(each), each in doubted) for each in distances]

    chosen = (
        (host or default_host()).restraints(replace(prediction, known=None), selection) if prediction.contacts else None
    )
    return Content(
        prediction=prediction,
        distance=_median_distances(prediction),
        model=folded,
        reference=true,
        links=links_of(chosen.distances) if chosen else [],
        known=links_of(prediction.known.distances) if prediction.known else [],
    )


def _median_distances(prediction: Prediction) -> Floats | None:
    if prediction.contacts is None or prediction.contacts.dist is None:
        return None
    dist = prediction.contacts.dist
    distance, near = np.full(dist.shape[:2], FAR), dist[..., 0] < 0.5
    distance[near] = np.append(DISTANCE_CENTRES, FAR)[(dist[near][:, 1:].cumsum(1) < 0.5).sum(1)]
    np.fill_diagonal(distance, 0)
    return distance
