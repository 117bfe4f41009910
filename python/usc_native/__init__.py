"""Clustering for data whose values are uncertain.

Describe the data with `UncertainData`, then call `subspace_clustering` for groups that agree in
some columns, or `k_means`, `k_median` or `k_center` for centers. The modules `plot`, `sklearn` and
`dask` are imported on their own, and each needs the extra of its name.
"""

from . import datasets, metrics
from ._build_info import __version__, build_info
from ._centers import (
    CenterResult,
    ExpectedCost,
    expected_cost,
    k_center,
    k_center_bicriteria,
    k_center_constant_factor,
    k_means,
    k_median,
)
from ._data import UncertainData
from ._fdbscan import DensityResult, fdbscan
from ._stability import Representative, StabilityResult, stability
from ._subspace.hypercube import HypercubeCluster, HypercubeResult, hypercube_clustering
from ._subspace.mixture import MixtureCluster, MixtureResult, subspace_clustering
from ._subspace.proclus import ProclusCluster, ProclusResult, proclus
from ._subspace.result import SubspaceCluster, SubspaceResult

__all__ = [
    "CenterResult",
    "DensityResult",
    "ExpectedCost",
    "HypercubeCluster",
    "HypercubeResult",
    "MixtureCluster",
    "MixtureResult",
    "ProclusCluster",
    "ProclusResult",
    "Representative",
    "StabilityResult",
    "SubspaceCluster",
    "SubspaceResult",
    "UncertainData",
    "__version__",
    "build_info",
    "datasets",
    "expected_cost",
    "fdbscan",
    "hypercube_clustering",
    "k_center",
    "k_center_bicriteria",
    "k_center_constant_factor",
    "k_means",
    "k_median",
    "metrics",
    "proclus",
    "stability",
    "subspace_clustering",
]
