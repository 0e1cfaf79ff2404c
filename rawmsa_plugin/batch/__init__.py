"""Predict for many alignments: on local cores, GPUs or a Dask cluster, resuming where a run stopped."""
