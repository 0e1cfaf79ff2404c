"""Read alignments as the field's programs and their users really write them."""

from rawmsa_plugin.msa.reading.reader import (
    FORMATS,
    SUFFIXES,
    Source,
    is_list_of_sources,
    read_alignment,
    read_alignments,
    read_sequence,
)

__all__ = ["FORMATS", "SUFFIXES", "Source", "is_list_of_sources", "read_alignment", "read_alignments", "read_sequence"]
