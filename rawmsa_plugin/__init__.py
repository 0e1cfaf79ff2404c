"""Secondary structure, accessibility, contacts and restraints from a raw protein alignment."""

from rawmsa_plugin.export.writer import write
from rawmsa_plugin.predicting import predict
from rawmsa_plugin.reading import read_alignment, read_alignments
from rawmsa_plugin.storage import load_prediction, save_prediction

__all__ = ["load_prediction", "predict", "read_alignment", "read_alignments", "save_prediction", "write"]
