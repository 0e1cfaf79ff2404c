"""Turn predictions into tool-neutral restraints: selection, atom choice, bounds and potentials."""
