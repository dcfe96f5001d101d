"""nx-sigspec in igraph's conventions: vertex indices in, lists and clusterings out."""

from nx_sigspec.igraph.community import community_hierarchy, community_spectrum

__all__ = ["community_hierarchy", "community_spectrum"]
