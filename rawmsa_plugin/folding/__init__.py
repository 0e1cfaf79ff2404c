"""Fold restraints into an all-atom model."""
