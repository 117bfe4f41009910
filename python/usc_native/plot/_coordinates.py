"""Where objects lie along an axis, and which part of it is shown."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from .._data import UncertainData, units
from .._data.pdfs import Continuous
from .._types import Bools, Floats, Ints
from ._circle import Circle, CircleFormatter, CircleLocator
from ._common import evenly_thinned, thinned

# Tukey's fences for values that are "far out", in interquartile ranges.
_FAR_OUT = 3
_ROWS_FOR_QUARTILES = 20_000
# The widest components of a density are its tails, up to this share of the objects.
_TAILS = 0.1
# The most distinct values that a column of codes, counts or answers is taken to have.
_COARSE = 20


def _ranges(values: Floats, labels: Ints) -> tuple[Ints, Floats, Floats, Floats]:
    """The labels that occur, and each one's lowest value, median and highest without outliers."""
    order = np.lexsort([values, labels])
    values = values[order]
    found, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)

    def quantile(share: float) -> Floats:
        return np.asarray(values[starts + np.round(share * (sizes - 1)).astype(int)])

    first, third = quantile(0.25), quantile(0.75)
    # Where most values are tied, the others are no outliers for that.
    tied = first == third
    low = np.where(tied, quantile(0.02), first - _FAR_OUT * (third - first))
    high = np.where(tied, quantile(0.98), third + _FAR_OUT * (third - first))
    inside = (values >= np.repeat(low, sizes)) & (values <= np.repeat(high, sizes))
    kept = np.where(inside, values, np.nan)
    return found, np.fmin.reduceat(kept, starts), quantile(0.5), np.fmax.reduceat(kept, starts)


def _extent_of_clusters(values: Floats, labels: Ints, has_tails: bool) -> tuple[float, float]:
    """From the lowest to the highest member that is no outlier in its cluster."""
    rows = evenly_thinned(np.arange(len(values)), labels, _ROWS_FOR_QUARTILES)
    found, low, median, high = _ranges(values[rows], labels[rows])
    if has_tails:
        widest = np.argsort(low - high)
        shares = np.cumsum(np.bincount(labels + 1)[found + 1][widest]) / len(labels)
        tails = widest[shares <= _TAILS]
        low[tails] = high[tails] = median[tails]
    return low.min(), high.max()


@dataclass(frozen=True)
class Coordinate:
    """One column of all objects, as it is drawn."""

    title: str
    places: Floats
    # The lengths of the error bars.
    below: Floats
    above: Floats
    # -1 where the place is an upper limit, 1 where it is a lower one, and otherwise 0.
    arrows: Ints
    circle: Circle | None = None
    view: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(
        cls, data: UncertainData, column: int, labels: Ints, *, longitude: bool = False
    ) -> Coordinate:
        pdfs = data._pdfs
        parts = (data.mean, data.std, data.std)
        if isinstance(pdfs, Continuous):
            parts = (pdfs.location, pdfs.below, pdfs.below if pdfs.above is None else pdfs.above)
        places, below, above = (np.array(part[:, column]) for part in parts)
        arrows = np.zeros(len(data), dtype=np.int64)
        for direction, limits in ((-1, data.upper_limits), (1, data.lower_limits)):
            rows = np.flatnonzero(~np.isnan(limits[:, column]))
            places[rows], arrows[rows] = limits[rows, column], direction
            below[rows] = above[rows] = 0
        circle = Circle.of_longitudes(places) if longitude else Circle.of_column(data, column)
        title = units.titled(data.feature_names[column], data.units[column])
        title += ", standardized" if data._schema.standardized else ""
        places = places if circle is None else circle.unwrapped(places, labels)
        return cls(title, places, below, above, arrows, circle)

    @classmethod
    def of_row_numbers(cls, count: int) -> Coordinate:
        none = np.zeros(count)
        return cls("row", np.arange(float(count)), none, none, none.astype(np.int64))

    def framed(
        self, labels: Ints | None, margin: float, *, has_tails: bool = False, also: ArrayLike = ()
    ) -> Coordinate:
        """With a view of the clusters and of the places `also`; without labels, of everything.

        `margin` is how much of their surroundings to show, as a share of their extent.
        """
        known = ~np.isnan(self.places)
        values, also = self.places[known], np.asarray(also)
        if not len(values):
            return replace(self, view=(0.0, 1.0))
        least, most = low, high = values.min(), values.max()
        if labels is not None:
            own = labels[known]
            rows = own >= 0 if (own >= 0).any() else slice(None)
            low, high = _extent_of_clusters(values[rows], own[rows], has_tails)
            # An end of the data that is nearly in view is not worth cutting off.
            reach = (high - low or most - least) * max(margin, 0.25)
            room = (high - low) * margin
            low = least if low - reach <= least else low - room
            high = most if high + reach >= most else high + room
        low, high = np.nanmin([low, *also]), np.nanmax([high, *also])
        share = 0.1 if self.arrows.any() else 0.05
        padding = (
            max((high - low) * share, abs(high) * 1e-12) if high > low else abs(high) / 20 or 1
        )
        return replace(self, view=(float(low - padding), float(high + padding)))

    def jittered(self) -> Coordinate:
        """With exact values moved a little at random, if so many are tied that most would hide."""
        distinct = np.unique(thinned(self.places[self.in_view], _ROWS_FOR_QUARTILES))
        few = 1 < len(distinct) <= min(_COARSE, len(self.places) / 5)
        if not few or (self.below > 0).any() or self.arrows.any():
            return self
        reach = np.diff(distinct).min() / 4
        seed = zlib.crc32(self.title.encode(errors="replace"))
        moves = np.random.default_rng(seed).uniform(-reach, reach, len(self.places))
        return replace(
            self,
            title=f"{self.title}, jittered",
            places=self.places + moves,
            view=(self.view[0] - reach, self.view[1] + reach),
        )

    def beside(self, value: float, rows: Ints) -> float:
        """A value of the model, in the same turn as these objects if the column wraps."""
        if self.circle is None:
            return value
        known = self.places[rows][~np.isnan(self.places[rows])]
        middle = np.median(known) if len(known) else self.circle.middle(self.places)
        return float(self.circle.near(value, middle))

    @property
    def in_view(self) -> Bools:
        return (self.places >= self.view[0]) & (self.places <= self.view[1])

    def apply(self, axis: Axis, bins: int = 8) -> None:
        """Give the axis this title, view and ticks."""
        axis.set_label_text(self.title, parse_math=False)
        ax: Axes = axis.axes
        (ax.set_xlim if axis is ax.xaxis else ax.set_ylim)(self.view)
        if self.circle is not None:
            axis.set_major_locator(CircleLocator(self.circle, bins))
            axis.set_major_formatter(CircleFormatter(self.circle))
