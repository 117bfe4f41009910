"""What a whole column says about its cells that say little themselves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._types import Bools, Floats
from .error_curves import ErrorCurves
from .row_errors import RowValueError

# For each cell: -1 for an upper limit, 1 for a lower limit, and otherwise 0.
Sides: TypeAlias = NDArray[np.int8]
# This leaves room for the tails of a distribution.
_LARGEST = 1e300


def column_quantiles(
    location: Floats, limits: Sides | None, columns: Iterable[int], *, logarithms: bool = False
) -> Floats:
    """The distribution of each of these columns that has any value; NaN in the others."""
    quantiles = np.full((location.shape[1], _core.data.quantile_count), np.nan)
    for j in columns:
        present = ~np.isnan(location[:, j])
        values = location[present, j]
        sides = np.zeros(len(values)) if limits is None else limits[present, j]
        huge = np.abs(values) > _LARGEST
        if huge.any() and sides.any():
            problem = f"column {j} has limits, so its values must be within {_LARGEST:g} of zero"
            raise RowValueError(
                f"{problem}, but one is {values[huge][0]:g}", int(np.flatnonzero(present)[huge][0])
            )
        if len(values) and not huge.any():
            detections, upper, lower = (values[sides == side] for side in (0, -1, 1))
            quantiles[j] = _core.data.fit_quantiles(detections, upper, lower, logarithms)
    return quantiles


def _or_else(first: Floats | None, second: Floats | None) -> Floats | None:
    if first is None or second is None:
        return second if first is None else first
    return np.where(np.isnan(first), second, first)


class Assumptions(NamedTuple):
    """A part of the data, and new rows, go by those of the whole or the fitted data.

    Otherwise a row's label would depend on its company. What is not known is None, or NaN.
    """

    # For values with no error, and for limits.
    errors: ErrorCurves | None = None
    # For limits: each column's distribution, as in cpp/usc/data/limits.hpp.
    quantiles: Floats | None = None
    # For counts: the value that stands for each column's pooled rate.
    pooled: Floats | None = None

    def or_else(self, other: Assumptions) -> Assumptions:
        """These, and the others in the columns where these are not known."""
        errors = self.errors or other.errors
        return Assumptions(
            errors.or_else(other.errors) if errors and self.errors and other.errors else errors,
            _or_else(self.quantiles, other.quantiles),
            _or_else(self.pooled, other.pooled),
        )

    def lack_errors(self, columns: Bools) -> Bools:
        return columns if self.errors is None else columns & ~self.errors.known

    def lack_quantiles(self, columns: Bools) -> Bools:
        return columns if self.quantiles is None else columns & np.isnan(self.quantiles[:, 0])

    def rescaled(
        self, origin: Floats | float, factor: Floats, offset: Floats | float
    ) -> Assumptions:
        """Those of (x - origin) * factor + offset."""

        def mapped(by_column: Floats) -> Floats:
            with np.errstate(over="ignore"):
                values = ((by_column.T - origin) * factor + offset).T
            return np.ascontiguousarray(values.clip(-1e308, 1e308))

        errors, quantiles, pooled = self
        if quantiles is not None:
            quantiles = mapped(np.where(factor[:, None] < 0, quantiles[:, ::-1], quantiles))
        return Assumptions(
            errors and errors.rescaled(mapped(errors.values), factor),
            quantiles,
            None if pooled is None else mapped(pooled),
        )

    def logged(self, columns: Bools, unit: float) -> Assumptions:
        """Those of log(x) / unit in these columns, as far as they carry over."""

        def mapped(by_column: Floats) -> Floats:
            positive = np.where((by_column > 0).all(axis=1, keepdims=True), by_column, np.nan)
            return np.where(columns[:, None], np.log(positive) / unit, by_column)

        errors, quantiles, pooled = self
        return Assumptions(
            errors and errors.without(columns),
            None if quantiles is None else mapped(quantiles),
            None if pooled is None else mapped(pooled[:, None])[:, 0],
        )
