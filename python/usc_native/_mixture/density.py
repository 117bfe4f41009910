"""What every result with a density of the true values can do."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .. import _checks
from .._data import DataLike, Schema, UncertainData, as_data
from .._data.continuous import factor_correlations
from .._data.pdfs import Continuous, simplest
from .._run import running
from .._types import Floats, Ints, RandomState


class DensityMethods:
    _model: Any
    _schema: Schema
    _n_threads: int | None

    def _new(self, data: DataLike) -> UncertainData:
        return as_data(data, fitted=self._schema, n_threads=self._n_threads)

    def _labelled(self, data: UncertainData) -> tuple[Ints, Floats, Floats]:
        """Each object's label, its degree, and its log density."""
        with running("predict", 0, self._n_threads, False) as run:
            found: tuple[Ints, Floats, Floats] = self._model.label(data._objects, run)
        return found

    def _within_periods(self, values: Floats) -> Floats:
        return self._schema.periods.within(values) if self._schema.periods else values

    def _predict(self, data: UncertainData) -> Ints:
        return self._labelled(data)[0]

    def _membership(self, data: UncertainData) -> Floats:
        with running("membership", 0, self._n_threads, False) as run:
            return np.asarray(self._model.memberships(data._objects, run))

    def score_samples(self, data: DataLike) -> Floats:
        """The log density of each observed row, errors included, over the columns that it has."""
        return self._labelled(self._new(data))[2]

    def denoise(self, data: DataLike) -> UncertainData:
        """Each row's true values, given the model, as a Gaussian with the posterior's moments.

        Missing values are filled in, and exact ones stay as they are.
        """
        data = self._new(data)
        with running("denoise", 0, self._n_threads, False) as run:
            mean, std, correlations = self._model.denoise(data._objects, run)
        if correlations is not None:
            correlations = factor_correlations("the posterior covariance", correlations)
        if self._schema.periods:
            mean = np.where(std > 0, self._within_periods(mean), mean)
        uniform = np.zeros(data.shape[1], dtype=bool)
        pdfs = Continuous(mean, std, None, uniform, correlations, data._pdfs.presence)
        schema = replace(data._schema, sources=None, correlated_pairs=0)
        return UncertainData._of(simplest(pdfs), schema)

    def sample(self, n: int, random_state: RandomState = None) -> Floats:
        """An (n, d) array of true values drawn from the model."""
        count = _checks.integer("n", n, 0, (2**31 - 1) // self._schema.n_features)
        with running("sample", random_state, self._n_threads, False) as run:
            return self._within_periods(self._model.draw(count, run))
