"""Fold restraints into a backbone model."""
