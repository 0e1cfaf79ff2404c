"""The host behind `predict`: it chooses providers by name, calls them and averages their answers."""
