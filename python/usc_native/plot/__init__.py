"""Pictures of results, with Matplotlib: ``pip install usc_native[plot]``.

Each function draws on the axes given as ``ax``, or on a new figure, and returns the axes. `corner`
takes and returns a figure.
"""

from ._centers import centers
from ._corner import corner
from ._curves import bic_curve, cost_curve
from ._objects import cluster, scatter
from ._profile import profile
from ._summaries import cluster_columns, parallel_coordinates

__all__ = [
    "bic_curve",
    "centers",
    "cluster",
    "cluster_columns",
    "corner",
    "cost_curve",
    "parallel_coordinates",
    "profile",
    "scatter",
]
