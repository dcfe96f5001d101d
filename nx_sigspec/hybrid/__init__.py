"""Communities from links, layers, node attributes and dissimilarities together."""
