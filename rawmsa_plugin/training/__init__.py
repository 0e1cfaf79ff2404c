"""One trainer for every network. Nothing here imports biotite, mdtraj or a later stage."""
