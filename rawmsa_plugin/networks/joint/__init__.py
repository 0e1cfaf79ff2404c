"""The default network: raw rows in; residue classes, distances and orientations out."""
