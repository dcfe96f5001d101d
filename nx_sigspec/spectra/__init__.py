"""Spectra: the models that turn a graph into a vector per node, and back."""
