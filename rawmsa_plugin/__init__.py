"""Secondary structure, accessibility, contacts and restraints from a raw protein alignment."""

from rawmsa_plugin.export.writer import write
from rawmsa_plugin.msa.reading import read_alignment, read_alignments
from rawmsa_plugin.predicting.predict import predict
from rawmsa_plugin.storage.npz import load_prediction, save_prediction

__all__ = ["load_prediction", "predict", "read_alignment", "read_alignments", "save_prediction", "write"]
