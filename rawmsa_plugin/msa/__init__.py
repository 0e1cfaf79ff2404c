"""Alignments: reading them, searching for them, and choosing their rows and domains."""
