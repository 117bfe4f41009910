"""Estimators for subspace clusters."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._data import DataLike, UncertainData
from .._subspace.hypercube import hypercube_clustering
from .._subspace.mixture import subspace_clustering
from .._subspace.proclus import proclus
from .._types import Floats, Progress, RandomState
from ._base import Predictor


class _SubspaceClusterer(Predictor):
    def membership(self, X: DataLike) -> Floats:
        """The (n, clusters) degrees to which new objects belong to each cluster."""
        data = self._validated(X, reset=False)
        return np.asarray(self.result_.membership(data))


class SubspaceClustering(_SubspaceClusterer):
    """`usc_native.subspace_clustering` as an estimator."""

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        min_size: int | None = None,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_size = min_size
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _cluster = staticmethod(subspace_clustering)

    def fit(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster `X`. `y` is ignored."""
        return self._fit_labels(X, sample_weight=sample_weight)


class HypercubeClustering(_SubspaceClusterer):
    """`usc_native.hypercube_clustering` as an estimator.

    The default width suits standardized data.
    """

    def __init__(
        self,
        width: ArrayLike = 0.5,
        *,
        support: str = "exact",
        partition: bool = False,
        distinct: bool = True,
        beta: float = 0.25,
        min_support: float = 0.07,
        min_prob: float = 0.5,
        eps_prob: float = 0.1,
        n_samples: int = 10,
        search: str = "auto",
        max_subspaces: int = 10_000_000,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.width = width
        self.support = support
        self.partition = partition
        self.distinct = distinct
        self.beta = beta
        self.min_support = min_support
        self.min_prob = min_prob
        self.eps_prob = eps_prob
        self.n_samples = n_samples
        self.search = search
        self.max_subspaces = max_subspaces
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _cluster = staticmethod(hypercube_clustering)


class Proclus(_SubspaceClusterer):
    """`usc_native.proclus` as an estimator, with `n_clusters` for k."""

    def __init__(
        self,
        n_clusters: int = 8,
        average_dimensions: float = 2,
        *,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.average_dimensions = average_dimensions
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    def _cluster(self, data: UncertainData, **parameters: Any) -> Any:
        k = _checks.integer("n_clusters", parameters.pop("n_clusters"), 1)
        if _checks.number("average_dimensions", self.average_dimensions, 1) > data.shape[1]:
            raise ValueError(
                f"average_dimensions is {self.average_dimensions}, but n_features={data.shape[1]}"
            )
        return proclus(data, k, **parameters)
