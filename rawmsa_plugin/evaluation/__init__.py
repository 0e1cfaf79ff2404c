"""Score providers against known structures, and models against predictions."""
