"""The NetworkX backend `sigspec`."""
