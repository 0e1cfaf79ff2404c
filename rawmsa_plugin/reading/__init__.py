"""Read alignments as the field's programs and their users really write them."""

from rawmsa_plugin.reading.reader import FORMATS, Source, read_alignment, read_alignments, read_sequence

__all__ = ["FORMATS", "Source", "read_alignment", "read_alignments", "read_sequence"]
