"""AlphaLink's links and distograms. It means CA-CA distances, and ours are CB-CB."""

import numpy as np

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_hooks.scales import DISTANCE_EDGES
from rawmsa_plugin.export.common import PAIR_NEEDS, is_complex, lacks_distributions, text

_EDGES = 2.3125 + 0.3125 * np.arange(129)


def _links(request: ExportRequest) -> str:
    def residue(atom: Atom) -> str:
        site = request.site(atom.residue)
        return f"{site.number} {site.chain}" if is_complex(request) else str(site.number)  # AlphaLink2 names chains

    distances = request.require_restraints().distances
    return text(f"{residue(each.first)} {residue(each.second)} {max(1 - each.weight, 0.01):.3f}" for each in distances)


def _distograms(request: ExportRequest) -> str:
    dist = request.prediction.require_contacts().dist
    if dist is None:
        raise lacks_distributions("alphalink-distogram")
    lines = []
    for each in request.require_restraints().distances:
        i, j = each.first.residue, each.second.residue
        by_distance = np.roll(dist[i, j], -1)  # the mass beyond 20 A goes last, and is spread evenly to the end
        totals = np.r_[0, by_distance.cumsum(dtype=float)]
        below = np.interp(_EDGES[1:], np.r_[DISTANCE_EDGES, _EDGES[-1]], totals / totals[-1])
        lines.append(f"{i + 1} {j + 1} " + " ".join(f"{p:.6f}" for p in np.diff(below.round(6), prepend=0)))
    return text(lines)


def _caution(request: ExportRequest, *always: str) -> str | None:
    cautions = list(always)
    if request.path and request.path.suffix != ".csv":
        cautions.append("AlphaLink reads these only from a file whose name ends in .csv")
    if not request.require_restraints().distances:
        cautions.append("the file is empty, and AlphaLink would crash on it; select more, as with --top L/10")
    return "; ".join(cautions) or None


FORMATS = (
    ExportFormat(
        name="alphalink",
        suffix=".alphalink.csv",
        description="AlphaLink links with false discovery rates",
        needs=PAIR_NEEDS,
        render=_links,
        reach=10.0,
        caution=_caution,
        complexes=True,
    ),
    ExportFormat(
        name="alphalink-distogram",
        suffix=".alphalink-distogram.csv",
        description="AlphaLink distograms",
        needs=PAIR_NEEDS,
        render=_distograms,
        reach=20.0,
        caution=lambda request: _caution(request, "these are CB-CB distributions, which AlphaLink reads as CA-CA"),
    ),
)
