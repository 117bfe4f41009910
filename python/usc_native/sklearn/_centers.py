"""Estimators that choose centers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from .. import _checks
from .._centers import CenterResult, expected_cost, k_center, k_means, k_median
from .._centers.methods import Capacity
from .._data import DataLike, UncertainData, as_data
from .._types import Floats, Progress, RandomState
from ._base import Predictor


class _CenterClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Predictor):  # type: ignore[misc]
    _solve: Callable[..., CenterResult]

    def _cluster(self, data: UncertainData, **parameters: Any) -> CenterResult:
        k = _checks.integer("n_clusters", parameters.pop("n_clusters"), 1)
        return self._solve(data, k, **parameters)

    def _fit(self, X: DataLike, **per_object: ArrayLike | None) -> Self:
        self._fit_labels(X, **per_object)
        self.cluster_centers_ = self.result_.centers.copy()
        self.cost_, self.lower_bound_ = self.result_.cost, self.result_.lower_bound
        return self

    def fit(self, X: DataLike, y: object = None) -> Self:
        """Cluster `X`, and set ``cluster_centers_``, ``cost_`` and ``lower_bound_`` too."""
        return self._fit(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def transform(self, X: DataLike) -> Floats:
        """Each object's distance from each center, as `CenterResult.distances` gives it."""
        data = self._validated(X, reset=False)
        result: CenterResult = self.result_
        return result.distances(data, n_threads=self.n_threads)

    def score(self, X: DataLike, y: object = None) -> float:
        """Minus the expected cost of the fitted centers on `X`. `y` is ignored."""
        return self._score(X, None)

    def _score(self, X: DataLike, sample_weight: ArrayLike | None) -> float:
        data, result = self._validated(X, reset=False), self.result_
        data = as_data(data, distances=True, fitted=result._schema)
        labels = result.predict(data) if result.assigned else None
        if labels is not None and result.metric == "given":
            # Any center gives an object that can reach none its infinite cost.
            labels = labels.clip(0)
        return -float(
            expected_cost(
                data,
                result.centers,
                result.objective,
                labels=labels,
                sample_weight=sample_weight,
                metric=result.metric,
                random_state=0,
                n_threads=self.n_threads,
                progress=False,
            )
        )


class _SumClusterer(_CenterClusterer):
    def fit(
        self,
        X: DataLike,
        y: object = None,
        sample_weight: ArrayLike | None = None,
        demand: ArrayLike | None = None,
    ) -> Self:
        """Cluster `X`, and set ``cluster_centers_``, ``cost_`` and ``lower_bound_`` too."""
        return self._fit(X, sample_weight=sample_weight, demand=demand)

    def score(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """Minus the expected cost of the fitted centers on `X`. `y` is ignored."""
        return self._score(X, sample_weight)


class UncertainKMeans(_SumClusterer):
    """`usc_native.k_means` as an estimator, with `n_clusters` for k."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        assigned: bool = True,
        candidates: ArrayLike | str | None = None,
        fixed: ArrayLike | None = None,
        capacity: Capacity = None,
        n_init: int | str = "auto",
        effort: float = 1,
        certify: bool = False,
        epsilon: float | None = None,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.assigned = assigned
        self.candidates = candidates
        self.fixed = fixed
        self.capacity = capacity
        self.n_init = n_init
        self.effort = effort
        self.certify = certify
        self.epsilon = epsilon
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _solve = staticmethod(k_means)


class UncertainKMedian(_SumClusterer):
    """`usc_native.k_median` as an estimator, with `n_clusters` for k."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        assigned: bool = True,
        metric: str = "euclidean",
        candidates: ArrayLike | str | None = None,
        fixed: ArrayLike | None = None,
        max_distance: float | None = None,
        capacity: Capacity = None,
        n_init: int | str = "auto",
        effort: float = 1,
        certify: bool = False,
        epsilon: float | None = None,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.assigned = assigned
        self.metric = metric
        self.candidates = candidates
        self.fixed = fixed
        self.max_distance = max_distance
        self.capacity = capacity
        self.n_init = n_init
        self.effort = effort
        self.certify = certify
        self.epsilon = epsilon
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _solve = staticmethod(k_median)


class UncertainKCenter(_CenterClusterer):
    """`usc_native.k_center` as an estimator, with `n_clusters` for k."""

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        assigned: bool = True,
        metric: str = "euclidean",
        candidates: ArrayLike | str | None = None,
        fixed: ArrayLike | None = None,
        max_distance: float | None = None,
        n_init: int | str = "auto",
        effort: float = 1,
        certify: bool = False,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.assigned = assigned
        self.metric = metric
        self.candidates = candidates
        self.fixed = fixed
        self.max_distance = max_distance
        self.n_init = n_init
        self.effort = effort
        self.certify = certify
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    _solve = staticmethod(k_center)
