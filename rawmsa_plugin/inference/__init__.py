"""From an alignment to features: split, select rows, run a network, calibrate, stitch and decode."""
