"""HADDOCK's tables: the contacts between chains as they are, and ambiguous restraints between interface residues."""

from functools import partial

from rawmsa_hooks import ExportFormat, ExportRequest, InputError
from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin.export.cns import assignments
from rawmsa_plugin.export.common import INTERFACE_NEEDS, between_chains, residue_label, segment_label, text


def _require_segments(request: ExportRequest) -> None:
    restraints = request.require_restraints()
    labels = {
        restraints.chain_of(atom): segment_label(request.site(atom.residue))
        for each in between_chains(request)
        for atom in (each.first, each.second)
    }
    if len(set(labels.values()) - {""}) < len(labels):
        raise InputError(
            "HADDOCK tells molecules apart by their segments, so give each chain of the structure its own label"
        )


def _unambiguous(request: ExportRequest) -> str:
    _require_segments(request)
    return text(assignments(request, between_chains(request)))


def _ambiguous(request: ExportRequest) -> str:
    """Each interface residue must touch any of the partner's. That forgives a contact that is a residue or two off."""
    _require_segments(request)
    restraints = request.require_restraints()
    interfaces: dict[tuple[int, int], set[int]] = {}
    for each in between_chains(request):
        for own, other in ((each.first, each.second), (each.second, each.first)):
            interfaces.setdefault((restraints.chain_of(own), restraints.chain_of(other)), set()).add(own.residue)

    def select(residue: int) -> str:
        site = request.site(residue)
        return f"(resid {residue_label(site)} and segid {segment_label(site)})"

    lines = []
    for (own_chain, other_chain), residues in sorted(interfaces.items()):
        partners = "\n     or\n        ".join(map(select, sorted(interfaces[other_chain, own_chain])))
        lines += [
            f"assign {select(residue)}\n       (\n        {partners}\n       ) 2.0 2.0 0.0"
            for residue in sorted(residues)
        ]
    return text(lines)


def _caution(request: ExportRequest) -> str | None:
    return None if between_chains(request) else "no contact between the chains is selected, so the table is empty"


_format = partial(ExportFormat, needs=INTERFACE_NEEDS, renumbers=True, complexes=True, ambiguous=True, caution=_caution)
FORMATS = (
    _format(name="haddock", suffix=".unambig.tbl", description="HADDOCK's unambiguous restraints", render=_unambiguous),
    _format(
        name="haddock-ambiguous",
        suffix=".ambig.tbl",
        description="HADDOCK's ambiguous interaction restraints",
        render=_ambiguous,
        reach=CONTACT_DISTANCE,
    ),
)
