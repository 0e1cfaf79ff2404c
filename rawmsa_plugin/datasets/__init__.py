"""Labelled chains: their Parquet files, and how they are built from structures."""
