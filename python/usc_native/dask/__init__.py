"""Clustering for Dask frames that outgrow memory: ``pip install usc_native[dask]``.

Each method searches a random sample of the rows, and refines what it finds by sums over all
partitions. Dask schedules the passes, on threads unless a ``distributed.Client`` is open.
"""

from ._centers import k_means, k_median
from ._labelling import membership, predict, to_frame
from ._results import DaskCenterResult, DaskCluster, DaskMixtureResult
from ._subspace import subspace_clustering

__all__ = [
    "DaskCenterResult",
    "DaskCluster",
    "DaskMixtureResult",
    "k_means",
    "k_median",
    "membership",
    "predict",
    "subspace_clustering",
    "to_frame",
]
