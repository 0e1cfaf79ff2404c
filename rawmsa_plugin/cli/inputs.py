"""The prediction that `restraints`, `fold` and `check` start from."""

import argparse
import zipfile
from pathlib import Path

from rawmsa_hooks import InputError, Prediction
from rawmsa_plugin.msa.reading import read_sequence
from rawmsa_plugin.msa.reading.query import first_difference
from rawmsa_plugin.storage.contacts import read_contacts
from rawmsa_plugin.storage.npz import load_prediction


def add_prediction_argument(parser: argparse.ArgumentParser) -> None:
    """Add one prediction, and its options."""
    parser.add_argument(
        "prediction", metavar="PREDICTION", type=Path, help="our .npz, or a CASP RR, PSICOV or CCMpred file"
    )
    add_prediction_options(parser)


def add_prediction_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that `prediction` reads, and the choice of restraint provider."""
    parser.add_argument("--query-fasta", metavar="FILE", type=Path, help="the sequence, for a contact file without it")
    parser.add_argument("--provider", metavar="NAME", default="restraints", help="the restraint provider")


def prediction(path: Path, arguments: argparse.Namespace) -> Prediction:
    """Load the prediction, or another program's contacts."""
    sequence = arguments.query_fasta and read_sequence(arguments.query_fasta).sequence
    if path.suffix != ".npz" and not zipfile.is_zipfile(path):
        return read_contacts(path, sequence, ranks_suffice=arguments.top is not None)
    stored = load_prediction(path)
    if sequence not in (None, stored.sequence):
        raise InputError(f"{path}: the query and its sequence differ {first_difference(sequence, stored.sequence)}")
    return stored
