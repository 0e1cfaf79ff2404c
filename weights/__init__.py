"""The trained weights, each with its configuration, checksum and model card."""
