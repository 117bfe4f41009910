"""Pictures of results, with Matplotlib: ``pip install usc_native[plot]``.

Each function draws on the axes given as ``ax``, or on a new figure, and returns the axes.
"""

from ._objects import centers, cluster, scatter
from ._summaries import cluster_columns, cost_curve, parallel_coordinates

__all__ = ["centers", "cluster", "cluster_columns", "cost_curve", "parallel_coordinates", "scatter"]
