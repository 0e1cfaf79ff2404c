"""The export hook: the table of our formats."""

from importlib import import_module

from rawmsa_hooks import ExportFormat, hookimpl

# Modules of rawmsa_plugin.export, each with its FORMATS.
_MODULES = (
    *("psipred", "a3m", "solvpred", "netsurfp", "casp", "ccmpred", "npz"),
    *("rosetta", "cns", "amber", "gromacs", "plumed", "openmm", "modeller", "boltz", "chai", "alphalink", "viewers"),
)


@hookimpl
def rawmsa_export_formats() -> list[ExportFormat]:
    return [each for name in _MODULES for each in import_module(f"rawmsa_plugin.export.{name}").FORMATS]
