"""Clustering for data whose values are uncertain.

Describe the data with `UncertainData`, then call `subspace_clustering` for groups that agree in
some columns, `gaussian_mixture` for the density of the true values, or
`k_means`, `k_median` or `k_center` for centers. The modules `plot`, `sklearn` and
`dask` are imported on first use, and each needs the extra of its name.
"""

import importlib as _importlib
import typing as _typing

from . import datasets, metrics
from ._build_info import __version__, build_info
from ._centers import (
    CenterResult,
    ExpectedCost,
    InfeasibleError,
    expected_cost,
    k_center,
    k_center_bicriteria,
    k_center_constant_factor,
    k_means,
    k_median,
)
from ._data import UncertainData
from ._fdbscan import DensityResult, fdbscan
from ._mixture.gaussian import GaussianMixtureResult, gaussian_mixture
from ._stability import Representative, StabilityResult, stability
from ._storage import load
from ._subspace.hypercube import HypercubeCluster, HypercubeResult, hypercube_clustering
from ._subspace.mixture import MixtureCluster, MixtureResult, subspace_clustering
from ._subspace.proclus import ProclusCluster, ProclusResult, proclus
from ._subspace.result import SubspaceCluster, SubspaceResult

__all__ = [
    "CenterResult",
    "DensityResult",
    "ExpectedCost",
    "GaussianMixtureResult",
    "HypercubeCluster",
    "HypercubeResult",
    "InfeasibleError",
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
    "gaussian_mixture",
    "hypercube_clustering",
    "k_center",
    "k_center_bicriteria",
    "k_center_constant_factor",
    "k_means",
    "k_median",
    "load",
    "metrics",
    "proclus",
    "stability",
    "subspace_clustering",
]


# Type checkers do not see __getattr__, which would make them accept any misspelt name.
if _typing.TYPE_CHECKING:
    from . import dask as dask
    from . import plot as plot
    from . import sklearn as sklearn
else:

    def __getattr__(name: str) -> object:
        if name in ("dask", "plot", "sklearn"):
            return _importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
