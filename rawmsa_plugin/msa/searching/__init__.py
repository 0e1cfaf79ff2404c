"""Build alignments from sequences: in a local database, or on the ColabFold server."""
