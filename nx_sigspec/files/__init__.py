"""Graphs and tables on disk."""
