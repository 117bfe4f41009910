"""The estimator for extreme deconvolution."""

from __future__ import annotations

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import DensityMixin

from .._data import DataLike
from .._mixture.gaussian import MAX_ITER, TOL, gaussian_mixture
from .._mixture.options import object_weights
from .._types import Floats, Ints, Progress, RandomState
from ._base import Estimator


class UncertainGaussianMixture(DensityMixin, Estimator):  # type: ignore[misc]
    """`usc_native.gaussian_mixture` as an estimator.

    Attributes
    ----------
    weights_, means_, covariances_, labels_, n_iter_, converged_
        Those of ``result_``. The covariances are (k, d, d) whatever their form.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        covariance: str = "auto",
        shrinkage: float | str = "auto",
        init: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
        n_init: int | str = "auto",
        max_iter: int = MAX_ITER,
        tol: float = TOL,
        random_state: RandomState = None,
        n_threads: int | None = None,
        progress: Progress = None,
    ) -> None:
        self.n_components = n_components
        self.covariance = covariance
        self.shrinkage = shrinkage
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_threads = n_threads
        self.progress = progress

    def fit(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the mixture to `X`. `y` is ignored."""
        data = self._validated(X, reset=True)
        result = gaussian_mixture(data, sample_weight=sample_weight, **self.get_params(deep=False))
        self.result_, self.n_iter_, self.converged_ = result, result.n_iter, result.converged
        self.weights_, self.means_ = result.weights.copy(), result.means.copy()
        self.covariances_, self.labels_ = result.covariances.copy(), result.labels.copy()
        return self

    def fit_predict(
        self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Ints:
        """Fit, and return the labels."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: DataLike) -> Ints:
        """The likeliest component of each object, or -1 if none of its values was measured."""
        data = self._validated(X, reset=False)
        return self.result_.predict(data)

    def predict_proba(self, X: DataLike) -> Floats:
        """The (n, k) probabilities that objects are from each component."""
        data = self._validated(X, reset=False)
        return self.result_.membership(data)

    def score_samples(self, X: DataLike) -> Floats:
        """The log density of each observed row."""
        data = self._validated(X, reset=False)
        return self.result_.score_samples(data)

    def _likelihood(self, X: DataLike, sample_weight: ArrayLike | None) -> tuple[float, float]:
        """The total log-likelihood, and the total weight."""
        data = self._validated(X, reset=False)
        weights = object_weights(data, sample_weight)
        if not weights.any():
            raise ValueError("no object of X has a measured value and a weight above zero")
        return float(np.dot(weights, self.result_.score_samples(data))), float(weights.sum())

    def score(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The mean log-likelihood of the objects."""
        log_likelihood, total = self._likelihood(X, sample_weight)
        return log_likelihood / total

    def bic(self, X: DataLike, sample_weight: ArrayLike | None = None) -> float:
        """The Bayesian information criterion on these objects; lower is better."""
        log_likelihood, total = self._likelihood(X, sample_weight)
        return self.result_.n_parameters * math.log(total) - 2 * log_likelihood
