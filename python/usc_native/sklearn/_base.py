"""What the estimators share: checking input, and calling the function behind each."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .._data import DataLike, UncertainData, as_data
from .._data.labelled import is_annotated
from .._data.values import is_uncertain
from .._types import Ints


class Estimator(BaseEstimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _validated(self, X: DataLike, *, reset: bool) -> UncertainData:
        """`X` as data. With `reset` its columns are noted, and otherwise checked."""
        if not reset:
            check_is_fitted(self)
        # scikit-learn would drop masks, units and labels, and read the numbers beneath them.
        if is_annotated(X) or is_uncertain(X):
            X = as_data(X, new_rows=not reset)
        if reset:
            self._after_scaler = isinstance(X, UncertainData) and X._schema.in_pipeline
        if not isinstance(X, UncertainData):
            if not reset and self._after_scaler:
                # The scaler has checked the names, and gives exact rows back without them.
                return as_data(check_array(X, ensure_all_finite="allow-nan"))
            return as_data(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        if reset:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            if X._schema.given_names:
                self.feature_names_in_ = np.array(X.feature_names, dtype=object)
        return X


class Clusterer(ClusterMixin, Estimator):  # type: ignore[misc]
    # Takes the data and the estimator's parameters, and returns a result with labels.
    _cluster: Callable[..., Any]

    def fit(self, X: DataLike, y: object = None) -> Self:
        """Cluster `X`. `y` is ignored."""
        return self._fit_labels(X)

    def _fit_labels(self, X: DataLike, **per_object: object) -> Self:
        data = self._validated(X, reset=True)
        self.result_ = self._cluster(data, **self.get_params(deep=False), **per_object)
        self.labels_ = self.result_.labels.copy()
        return self


class Predictor(Clusterer):
    def predict(self, X: DataLike) -> Ints:
        """The cluster of each new object, or -1 for none."""
        data = self._validated(X, reset=False)
        return np.asarray(self.result_.predict(data))
