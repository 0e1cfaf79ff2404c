"""Read alignments as the field's programs and their users really write them."""

from rawmsa_plugin.msa.reading.bundles import files_of
from rawmsa_plugin.msa.reading.plain import FORMATS
from rawmsa_plugin.msa.reading.reader import read_alignment, read_alignments, read_sequence, read_target
from rawmsa_plugin.msa.reading.sources import STANDARD_INPUT, SUFFIXES, Source, is_list_of_sources

__all__ = [
    "FORMATS",
    "STANDARD_INPUT",
    "SUFFIXES",
    "Source",
    "files_of",
    "is_list_of_sources",
    "read_alignment",
    "read_alignments",
    "read_sequence",
    "read_target",
]
