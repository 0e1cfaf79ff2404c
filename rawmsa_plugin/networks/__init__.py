"""The networks and their checkpoints. Nothing here imports biotite, mdtraj or a later stage."""
