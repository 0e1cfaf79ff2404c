"""Small networks that read a folded backbone as a graph of residues and their nearest neighbours."""
