"""Another program's result, standing in as the provider of a feature."""

from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import Alignment, InputError, Provenance, hookimpl
from rawmsa_hooks.arrays import Feature
from rawmsa_hooks.features import FEATURES
from rawmsa_plugin.storage.contacts import read_contacts
from rawmsa_plugin.storage.psipred import read_ss2


def feature_from_file(feature: str, path: Path, sequence: str) -> Feature:
    """Read ``ss`` from an .ss2 file, or ``contacts`` from a CASP RR, PSICOV or CCMpred file."""
    if feature not in ("ss", "contacts"):
        raise InputError(f"{path}: a file can stand in for ss or contacts, as in ss={path}")
    found = read_ss2(path, sequence) if feature == "ss" else read_contacts(path, sequence).require_contacts()
    return replace(found, provenance=(Provenance(model=path.name, query_name=path.stem, query_row=0, rows_read=0),))


class FileProvider:
    """Offers one feature, for the one sequence that the file describes."""

    def __init__(self, feature: str, path: Path) -> None:
        @hookimpl
        def hook(alignment: Alignment) -> Feature:
            return feature_from_file(feature, path, alignment.sequence)

        setattr(self, FEATURES[feature].hook, hook)
