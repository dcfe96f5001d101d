"""Pictures of networks and results. Each function returns a Matplotlib figure."""

from importlib.util import find_spec

if find_spec("matplotlib") is None:
    raise ImportError("pictures need Matplotlib: pip install matplotlib")

from nx_sigspec.plot.charts import centrality, comparison, hybrid_report, spectrum
from nx_sigspec.plot.network import communities

__all__ = ["centrality", "communities", "comparison", "hybrid_report", "spectrum"]
