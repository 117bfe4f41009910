"""Standardizing as a step of a pipeline."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._centers.arguments import weights
from .._data import DataLike, UncertainData, as_data
from .._data.transforms import affine, column_moments
from .._data.values import is_uncertain
from .._data.wrapping import in_one_piece
from .._types import Floats
from ._base import Estimator


class _ExactScaler(OneToOneFeatureMixin, TransformerMixin, Estimator):  # type: ignore[misc]
    """The scaler for arrays and frames, whose output scikit-learn's ``set_output`` wraps."""

    def fit(self, X: DataLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the means and spreads. `y` is ignored."""
        data = as_data(self._validated(X, reset=True))
        self._schema = replace(data._schema, given_ids=None, index=None)
        shares = weights(sample_weight, data)
        moments = column_moments(in_one_piece(data._schema, data.mean, shares), data.std, shares)
        self.mean_, self.scale_ = map(np.array, moments)
        return self

    def _scaled(self, X: DataLike) -> UncertainData:
        data = as_data(self._validated(X, reset=False), fitted=self._schema)
        # Later steps get the fitted names, as they do from exact rows.
        schema = replace(data._schema, given_names=self._schema.given_names, in_pipeline=True)
        moments = (tuple(self.mean_.tolist()), tuple(self.scale_.tolist()))
        return data._of(data._pdfs, schema)._standardized(moments)

    def transform(self, X: DataLike) -> Any:
        return self._scaled(X).mean.copy()

    def inverse_transform(self, X: DataLike) -> UncertainData | Floats:
        """Standardized rows, such as ``cluster_centers_``, in the fitted units.

        `UncertainData` stays that, and anything else becomes an array.
        """
        check_is_fitted(self)
        data, fitted = as_data(X), self._schema
        fitted.require_same_names(data._schema)
        schema = replace(
            data._schema,
            units=fitted.units,
            standardized=fitted.standardized,
            in_pipeline=fitted.in_pipeline,
            steps=fitted.steps,
        )
        restored = data._of(*affine(data._pdfs, schema, 0.0, self.scale_, self.mean_))
        return restored if isinstance(X, UncertainData) or is_uncertain(X) else restored.mean.copy()


class _KeepsErrors:
    """Steers `UncertainData` past ``set_output``: a frame would lose the errors.

    scikit-learn wraps these methods in every subclass of its own mixin, so they stand apart.
    """

    def transform(self: Any, X: DataLike) -> Any:
        """`X` standardized: `UncertainData` if uncertain, or else what ``set_output`` says."""
        uncertain = isinstance(X, UncertainData) or is_uncertain(X)
        return self._scaled(X) if uncertain else _ExactScaler.transform(self, X)

    def fit_transform(self: Any, X: DataLike, y: object = None, **parameters: Any) -> Any:
        """`fit`, then `transform`."""
        return self.fit(X, **parameters).transform(X)


class UncertainScaler(_KeepsErrors, _ExactScaler):
    """`UncertainData.standardize` as a transformer. On exact values it is ``StandardScaler``.

    Attributes
    ----------
    mean_, scale_ : array of float
        Each column's mean, and its spread with the errors included.
    """
