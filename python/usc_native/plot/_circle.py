"""Columns that wrap around, on axes that do not."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import Formatter, Locator, MaxNLocator
from numpy.typing import ArrayLike

from .._data import UncertainData
from .._types import Bools, Floats, Ints

# The mean resultant length of values that cover half the circle evenly is 0.64. A group with less
# than this goes most of the way round, and has no side on which to be cut.
_COMPACT = 0.3


@dataclass(frozen=True)
class Circle:
    period: float
    # Where the user's numbers begin.
    origin: float

    @classmethod
    def of_column(cls, data: UncertainData, column: int) -> Circle | None:
        periods = data._schema.periods
        if periods is None or not periods.lengths[column]:
            return None
        return cls(periods.lengths[column], periods.starts[column])

    @classmethod
    def of_longitudes(cls, degrees: Floats) -> Circle:
        return cls(360.0, 0.0 if (degrees > 180).any() else -180.0)

    def near(self, values: ArrayLike, middle: ArrayLike) -> Floats:
        """The values, moved by whole periods to within half a period of `middle`."""
        turns = np.floor(np.subtract(values, middle) / self.period + 0.5)
        return np.asarray(np.subtract(values, turns * self.period))

    def wrapped(self, values: ArrayLike) -> Floats:
        return self.near(values, self.origin + self.period / 2)

    def middle(self, values: Floats) -> float:
        """The place opposite the widest gap between the values."""
        known = np.sort(self.wrapped(values[~np.isnan(values)]))
        gaps = np.diff(known, prepend=known[-1:] - self.period)
        # Values that go all the way round stay as the user has them.
        if not len(known) or gaps.max() < self.period / 36:
            return self.origin + self.period / 2
        widest = np.argmax(gaps)
        return float(self.wrapped(known[widest] - gaps[widest] / 2 + self.period / 2))

    def unwrapped(self, values: Floats, labels: Ints) -> Floats:
        """The values on a line, with each cluster in one piece and the rest around them."""
        known = ~np.isnan(values)
        groups, angles = labels[known] + 1, values[known] * (2 * np.pi / self.period)
        count = int(labels.max(initial=-1)) + 2
        x, y = (np.bincount(groups, f(angles), count) for f in (np.cos, np.sin))
        compact = np.hypot(x, y) > _COMPACT * np.bincount(groups, minlength=count)
        compact[0] = False
        whole = compact[labels + 1]
        middle = self.middle(values[whole] if whole.any() else values)
        centers = self.near(np.arctan2(y, x) * (self.period / (2 * np.pi)), middle)
        return self.near(values, np.where(compact, centers, middle)[labels + 1])


def unwrapped_columns(
    data: UncertainData, values: Floats, whole: Bools | slice = slice(None)
) -> Floats:
    """Changes rows of values, so that each column that wraps is cut between the `whole` ones."""
    for j in range(data.shape[1]):
        if circle := Circle.of_column(data, j):
            values[:, j] = circle.near(values[:, j], circle.middle(values[whole, j]))
    return values


class CircleLocator(Locator):
    """Ticks at numbers that are round once they are wrapped."""

    def __init__(self, circle: Circle, bins: int) -> None:
        self._circle, self._plain = circle, MaxNLocator(bins, steps=[1, 2, 3, 5, 6, 10])

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        return self.tick_values(*self.axis.get_view_interval())

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        period, origin = self._circle.period, self._circle.origin
        low, high = sorted((vmin, vmax))
        plain = self._plain.tick_values(low, high)
        step = plain[1] - plain[0]
        if step > period:
            return list(plain)
        ticks: list[float] = []
        for turn in range(int((low - origin) // period), int((high - origin) // period) + 1):
            shift = turn * period
            # The last tick of a turn keeps its distance from the first of the next.
            first, last = max(low - shift, origin), min(high - shift, origin + period - step / 2)
            ticks += list(shift + step * np.arange(np.ceil(first / step), last // step + 1))
        return ticks


class CircleFormatter(Formatter):
    def __init__(self, circle: Circle) -> None:
        self._circle = circle

    def __call__(self, x: float, pos: int | None = None) -> str:
        # Rounding hides what adding and removing whole periods did to the last digits.
        digits = 11 - int(np.log10(self._circle.period))
        nudge = 10.0 ** -(digits + 1)
        return self.fix_minus(f"{round(float(self._circle.wrapped(x + nudge)), digits) + 0:.12g}")
