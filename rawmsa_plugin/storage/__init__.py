"""Predictions on disk: our own .npz, and the contact files of other programs."""
