"""The hook implementations. Importing them loads neither torch nor any weights."""
