"""The estimator for density-based clusters."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from .._data import DataLike
from .._fdbscan import fdbscan
from .._types import Progress, RandomState
from ._base import Clusterer


class FDBSCAN(Clusterer):
    """`usc_native.fdbscan` as an estimator. Like DBSCAN, it has no ``predict``."""

    def __init__(
        self,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        threshold: float = 0.5,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.threshold = threshold
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _cluster = staticmethod(fdbscan)

    def fit(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster `X`, and set ``core_sample_indices_`` too."""
        self._fit_labels(X, sample_weight=sample_weight)
        self.core_sample_indices_ = np.flatnonzero(self.result_.core)
        return self
