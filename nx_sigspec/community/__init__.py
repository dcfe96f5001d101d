"""Community detection on any graph type."""
