"""Any supported graph as arrays, checked once."""

from nx_sigspec.network.csr import Csr
from nx_sigspec.network.edges import Edges
from nx_sigspec.network.network import Network, as_network

__all__ = ["Csr", "Edges", "Network", "as_network"]
