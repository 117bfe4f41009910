"""Standardizing as a step of a pipeline."""

from __future__ import annotations

from typing import Self

import numpy as np
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from .._data import DataLike, UncertainData, as_data
from .._data.transforms import column_moments
from .._types import Floats
from ._base import Estimator


class UncertainScaler(OneToOneFeatureMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """`UncertainData.standardize` as a transformer. On exact values it is ``StandardScaler``.

    Attributes
    ----------
    mean_, scale_ : array of float
        Each column's mean, and its spread with the errors included.
    """

    def fit(self, X: DataLike, y: object = None) -> Self:
        """Learn the means and spreads. `y` is ignored."""
        data = as_data(self._validated(X, reset=True))
        self._schema = data[:0]._schema
        self.mean_, self.scale_ = map(np.array, column_moments(data.mean, data.std))
        return self

    def transform(self, X: DataLike) -> UncertainData | Floats:
        """`X` standardized: `UncertainData` if it was that, and otherwise an array."""
        data = as_data(self._validated(X, reset=False), fitted=self._schema)
        scaled = data._standardized((tuple(self.mean_.tolist()), tuple(self.scale_.tolist())))
        return scaled if isinstance(X, UncertainData) else scaled.mean.copy()
