"""A Python module for MODELLER, which names atoms by residue and so needs no atom numbers."""

from rawmsa_hooks import Atom, ExportFormat, ExportRequest
from rawmsa_plugin.export.common import PAIR_NEEDS, chain_label, residue_label, text

_FUNCTION = '''

def add_restraints(model):
    """Call this from your model's special_restraints(self, aln), with self."""
    for first, second, upper, stdev in CONTACTS:
        distance = features.Distance(model.atoms[first], model.atoms[second])
        model.restraints.add(forms.UpperBound(group=physical.xy_distance, feature=distance, mean=upper, stdev=stdev))
'''


def _module(request: ExportRequest) -> str:
    def label(atom: Atom) -> str:
        site = request.site(atom.residue)
        return repr(f"{atom.name}:{residue_label(site)}:{chain_label(site)}")

    rows = (
        f"    ({label(each.first)}, {label(each.second)}, {each.upper:.2f}, {0.5 * each.weight**-0.5:.3f}),"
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
    ),
)
