"""Centralities, and the shortest-path core under them."""
