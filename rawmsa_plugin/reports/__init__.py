"""Pictures of a prediction: an interactive page, an index of many, and a figure for papers and notebooks."""
