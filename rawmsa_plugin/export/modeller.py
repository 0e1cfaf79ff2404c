"""A Python module for MODELLER, which names atoms by residue and so needs no atom numbers."""

from collections.abc import Mapping

from rawmsa_hooks import Atom, ExportFormat, ExportRequest, InputError, Site
from rawmsa_plugin.export.common import PAIR_NEEDS, chain_label, text

_FUNCTION = '''

def add_restraints(model):
    """Call this from your model's special_restraints(self, aln), with self."""
    for first, second, upper, stdev in CONTACTS:
        distance = features.Distance(model.atoms[first], model.atoms[second])
        model.restraints.add(forms.UpperBound(group=physical.xy_distance, feature=distance, mean=upper, stdev=stdev))
'''


def _is_own_model(sites: Mapping[int, Site], length: int) -> bool:
    return len(sites) == length and all(site.number == site.position for site in sites.values())


def _module(request: ExportRequest) -> str:
    if request.sites is not None and not _is_own_model(request.sites, len(request.prediction.sequence)):
        raise InputError(
            "MODELLER counts residues along the model that it builds, and this structure is numbered otherwise or "
            "lacks some; leave out a template, and give --structure only for a model from MODELLER"
        )

    def label(atom: Atom) -> str:
        site = request.site(atom.residue)
        return repr(f"{atom.name}:{site.position}:{chain_label(site)}")  # numbers run on from chain to chain

    rows = (
        f"    ({label(each.first)}, {label(each.second)}, {each.upper:.2f}, {0.5 * each.force_constant**-0.5:.3f}),"
        for each in request.require_restraints().distances
    )
    return text(["from modeller import features, forms, physical", "", "CONTACTS = [", *rows, "]"]) + _FUNCTION


FORMATS = (
    ExportFormat(
        name="modeller",
        suffix="_modeller.py",
        description="a module for MODELLER's special_restraints",
        needs=PAIR_NEEDS,
        render=_module,
        renumbers=True,
        complexes=True,
    ),
)
