"""How large a column's errors are, as a function of its values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Bools, Floats, Ints

KNOTS = 33
# Closer together in the tails, where values of neighbouring rank differ most.
_KNOT_LEVELS = np.sin(np.linspace(0, np.pi / 2, KNOTS)) ** 2
_CAUTIOUS_QUANTILE = 0.95
# The fewest errors whose 95th percentile is not their largest, and as many as the knots can use.
_FEWEST_NEIGHBOURS, _MOST_ROWS = 20, 8192


def _scales(values: Floats, errors: Floats, at: Floats) -> tuple[Floats, Floats]:
    """The trend of the errors, at the values and at `at`: a power of the value, from 0 to 1.

    Neighbours in rank may be many times as large, and their errors then are too.
    """
    positive = errors > 0
    one_sign = values[0] > 0 or values[-1] < 0
    if one_sign and np.count_nonzero(positive) >= _FEWEST_NEIGHBOURS:
        sizes = np.log(np.abs(values))
        (of_sizes, joint), (_, of_errors) = np.cov(sizes[positive], np.log(errors[positive]))
        # It must explain a quarter of the variance, and be more than rounding.
        if min(of_sizes, of_errors) > 1e-12 and joint > np.sqrt(of_sizes * of_errors) / 2:
            power, middle = min(joint / of_sizes, 1.0), sizes.mean()
            # Values of the other sign are beyond any trend, and go by the smallest size.
            own = np.where(np.sign(at) == np.sign(values[0]), np.abs(at), np.abs(values).min())
            return np.exp(power * (sizes - middle)), np.exp(power * (np.log(own) - middle))
    return np.ones(len(values)), np.ones(len(at))


def _local_quantile(values: Floats, errors: Floats, knots: Floats, level: float) -> Floats:
    """For each knot, a quantile of the errors of the values that are nearest to it in rank."""
    order = np.argsort(values)
    values, errors = values[order], errors[order]
    scales, at_knots = _scales(values, errors, knots)
    relative, n = errors / scales, len(values)
    size = min(n, max(_FEWEST_NEIGHBOURS, n // 16))
    middles = np.searchsorted(values, knots) + np.searchsorted(values, knots, "right")
    firsts = np.clip((middles - size) // 2, 0, n - size)
    # Equal values are all in or all out, so that the order of the rows does not matter.
    starts = np.searchsorted(values, values[firsts]).tolist()
    ends = np.searchsorted(values, values[firsts + size - 1], "right").tolist()
    found = {}
    for start, end in set(zip(starts, ends, strict=True)):
        rank = int(np.ceil(level * (end - start))) - 1
        found[start, end] = np.partition(relative[start:end], rank)[rank]
    return np.asarray(at_knots * [found[span] for span in zip(starts, ends, strict=True)])


def _rows(mask: Bools) -> Ints:
    rows = np.flatnonzero(mask)
    return rows[:: 1 + len(rows) // _MOST_ROWS]


def _column_curves(
    values: Floats, sides: Sequence[Floats], detected: Bools
) -> tuple[Floats, list[Floats], Floats]:
    present = np.sort(values[~np.isnan(values)])
    knots = present[np.round(_KNOT_LEVELS * (len(present) - 1)).astype(int)]
    cautious = []
    for errors in sides:
        # Exact values say nothing about how large an error can be.
        if len(rows := _rows(detected & (errors > 0))):
            cautious.append(_local_quantile(values[rows], errors[rows], knots, _CAUTIOUS_QUANTILE))
        else:
            low, high = np.quantile(present, [0.16, 0.84])
            cautious.append(np.full(KNOTS, high / 2 - low / 2))
    if len(rows := _rows(detected & (sides[0] >= 0) & (sides[-1] >= 0))):
        both = sides[0][rows] / 2 + sides[-1][rows] / 2
        return knots, cautious, _local_quantile(values[rows], both, knots, 0.5)
    return knots, cautious, cautious[0] if detected.any() else np.zeros(KNOTS)


class ErrorCurves(NamedTuple):
    """Errors at a few values of each column, between which they are interpolated.

    Everything is NaN in a column of which nothing is known.
    """

    # (d, knots), rising.
    values: Floats
    # (sides, d, knots), for a value with no error. There is one side for both, or one for each.
    cautious: Floats
    # (d, knots), for a limit: the error that a measurement there would have had.
    typical: Floats

    @classmethod
    def of(
        cls,
        location: Floats,
        sides: Sequence[Floats],
        limits: NDArray[np.int8] | None,
        columns: Iterable[int],
    ) -> ErrorCurves:
        """Those of these columns, from the cells that are not `limits`."""
        shape = location.shape[1], KNOTS
        curves = cls(*(np.full(x, np.nan) for x in (shape, (len(sides), *shape), shape)))
        step = 1 + len(location) // _MOST_ROWS
        for j in columns:
            # Evenly spaced rows will do, if enough of them have errors.
            rows = slice(None, None, step)
            if min(np.count_nonzero(side[rows, j] > 0) for side in sides) < _MOST_ROWS // 8:
                rows = slice(None)
            values, *errors = (np.ascontiguousarray(x[rows, j]) for x in (location, *sides))
            if not np.isnan(values).all():
                detected = ~np.isnan(values) & (True if limits is None else limits[rows, j] == 0)
                own = _column_curves(values, errors, detected)
                curves.values[j], curves.cautious[:, j], curves.typical[j] = own
        return curves

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.values[:, 0])

    @property
    def lopsided(self) -> bool:
        return not np.array_equal(self.cautious[0], self.cautious[-1], equal_nan=True)

    def without(self, columns: Bools) -> ErrorCurves:
        return ErrorCurves(*(np.where(columns[:, None], np.nan, x) for x in self))

    def or_else(self, other: ErrorCurves) -> ErrorCurves:
        known = self.known[:, None]
        return ErrorCurves(*(np.where(known, a, b) for a, b in zip(self, other, strict=True)))

    def rescaled(self, values: Floats, factor: Floats) -> ErrorCurves:
        """At these images of the knots. A negative factor reverses them and swaps the sides."""
        mirrored, size = factor[:, None] < 0, np.abs(factor[:, None])
        return ErrorCurves(
            np.where(mirrored, values[:, ::-1], values),
            np.where(mirrored, self.cautious[::-1, :, ::-1], self.cautious) * size,
            np.where(mirrored, self.typical[:, ::-1], self.typical) * size,
        )
