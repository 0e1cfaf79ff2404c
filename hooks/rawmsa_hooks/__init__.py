"""The contract between folding pipelines (hosts) and structure-feature providers. It needs only pluggy and NumPy."""

from rawmsa_hooks.alignment import Alignment
from rawmsa_hooks.arrays import Provenance
from rawmsa_hooks.errors import InputError, ProviderError, RawMsaError
from rawmsa_hooks.features import Accessibility, Contacts, Disorder, SecondaryStructure, Topology
from rawmsa_hooks.formats import ExportFormat, ExportRequest, Site
from rawmsa_hooks.hookspecs import Settings, hookimpl
from rawmsa_hooks.host import Host, build_manager
from rawmsa_hooks.prediction import Prediction
from rawmsa_hooks.restraints import Atom, DistanceRestraint, Potentials, Restraints, Selection, TorsionRestraint
from rawmsa_hooks.target import Target

__all__ = [
    "Accessibility",
    "Alignment",
    "Atom",
    "Contacts",
    "Disorder",
    "DistanceRestraint",
    "ExportFormat",
    "ExportRequest",
    "Host",
    "InputError",
    "Potentials",
    "Prediction",
    "Provenance",
    "ProviderError",
    "RawMsaError",
    "Restraints",
    "SecondaryStructure",
    "Selection",
    "Settings",
    "Site",
    "Target",
    "Topology",
    "TorsionRestraint",
    "build_manager",
    "hookimpl",
]
