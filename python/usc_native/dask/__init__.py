"""Clustering for Dask frames that outgrow memory: ``pip install usc_native[dask]``.

Each method searches a random sample of the rows, and refines what it finds by sums over all
partitions. Dask schedules the passes, on threads unless a ``distributed.Client`` is open.
"""

from ._centers import k_means, k_median
from ._labelling import membership, predict, score_samples, to_frame
from ._mixture import gaussian_mixture
from ._results import DaskCenterResult, DaskCluster, DaskGaussianMixtureResult, DaskMixtureResult
from ._subspace import subspace_clustering

__all__ = [
    "DaskCenterResult",
    "DaskCluster",
    "DaskGaussianMixtureResult",
    "DaskMixtureResult",
    "gaussian_mixture",
    "k_means",
    "k_median",
    "membership",
    "predict",
    "score_samples",
    "subspace_clustering",
    "to_frame",
]
