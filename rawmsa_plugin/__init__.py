"""Secondary structure, accessibility, contacts and restraints from a raw protein alignment."""
