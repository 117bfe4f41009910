"""The two ways in which pdfs are stored. cpp/usc/data/objects.hpp defines the fields."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from .. import _core
from .._types import Bools, Floats, Ints
from .arrays import columns_with
from .assumptions import Assumptions, Sides
from .counts import Counts


def _rows(array: Floats | None, rows: Ints) -> Floats | None:
    return None if array is None else array[rows]


def _zero_or_missing(values: Floats, complete: bool) -> Floats:
    if not complete and (np.isnan(values[:64]).any() or np.isnan(values.min(initial=0.0))):
        return values - values
    # Untouched zeros take no memory.
    return np.zeros(values.shape)


@dataclass(frozen=True, eq=False)
class Discrete:
    """Objects that are each at one of their atoms."""

    values: Floats
    offsets: Ints
    weights: Floats | None = None
    presence: Floats | None = None
    # Whether a row of `values` holds distances to candidate centers, and not coordinates.
    distances: bool = False
    # True if a scan has shown that no value is missing, which spares another.
    complete: bool = False

    @classmethod
    def points(
        cls, values: Floats, presence: Floats | None = None, *, complete: bool = False
    ) -> Discrete:
        offsets = np.arange(len(values) + 1, dtype=np.int64)
        return cls(values, offsets, presence, presence, complete=complete)

    @property
    def precise(self) -> bool:
        return len(self.values) == len(self.offsets) - 1

    @property
    def kind(self) -> str:
        return "distances" if self.distances else "points" if self.precise else "samples"

    def take(self, rows: Ints) -> Discrete:
        counts = self.offsets[rows + 1] - self.offsets[rows]
        offsets = offsets_of(counts)
        atoms = np.repeat(self.offsets[rows] - offsets[:-1], counts) + np.arange(offsets[-1])
        weights, presence = _rows(self.weights, atoms), _rows(self.presence, rows)
        return Discrete(self.values[atoms], offsets, weights, presence, self.distances)

    def to_core(self, run: _core.Run) -> _core.data.Objects:
        mean, std = None, None
        if self.precise:
            mean, std = self.values, _zero_or_missing(self.values, self.complete)
        elif self.distances and np.isinf(self.values).any():
            mean, std = self._moments_out_of_reach(run)
        return _core.data.discrete(
            self.values, self.offsets, self.weights, self.presence, mean, std, run
        )

    def _moments_out_of_reach(self, run: _core.Run) -> tuple[Floats, Floats]:
        """Both are infinite where an object may be at a place that cannot reach the site."""
        infinite = np.isinf(self.values)
        finite = replace(self, values=np.where(infinite, 0.0, self.values)).to_core(run)
        if self.weights is not None:
            infinite &= self.weights[:, None] > 0
        lost = np.logical_or.reduceat(infinite, self.offsets[:-1])
        return np.where(lost, np.inf, finite.mean), np.where(lost, np.inf, finite.std)


@dataclass(frozen=True, eq=False)
class Continuous:
    """Normal, two-sided normal or uniform pdfs. The errors are NaN exactly where the values are."""

    location: Floats
    below: Floats
    # None if the errors are symmetric.
    above: Floats | None
    uniform: Bools
    # (n, d, d), or (d, d) if shared.
    factors: Floats | None = None
    presence: Floats | None = None
    # The errors that were not given, as (sides, n, d). There is one side for both, or one for each.
    assumed: Bools | None = None
    assumptions: Assumptions = field(default_factory=Assumptions)
    # None if there is no limit. The `location` of a limit is the limit itself.
    limits: Sides | None = None
    # If the values were counted, `location` and `below` are only the moments of their pdfs.
    counts: Counts | None = None

    @property
    def sides(self) -> list[Floats]:
        return [self.below] if self.above is None else [self.below, self.above]

    @property
    def limited(self) -> Bools:
        """The columns that have a limit."""
        return columns_with(self.limits, len(self.uniform))

    @property
    def plain(self) -> bool:
        return self.limits is None and self.counts is None

    @property
    def kind(self) -> str:
        if self.counts is not None:
            return "counts"
        if self.uniform.any():
            return "intervals" if self.uniform.all() else "errors and intervals"
        return "Gaussian" if self.above is None else "asymmetric errors"

    def take(self, rows: Ints) -> Continuous:
        shared = self.factors is None or self.factors.ndim == 2
        return Continuous(
            self.location[rows],
            self.below[rows],
            _rows(self.above, rows),
            self.uniform,
            self.factors if shared else _rows(self.factors, rows),
            _rows(self.presence, rows),
            None if self.assumed is None else self.assumed[:, rows],
            self.assumptions,
            None if self.limits is None else any_limits(self.limits[rows]),
            self.counts and self.counts.take(rows),
        )

    def to_core(self, run: _core.Run) -> _core.data.Objects:
        mean, std = None, None
        if self.above is None:
            mean, std = self.location, self.below
            if self.uniform.any():
                std = std * np.where(self.uniform, 3**-0.5, 1.0)
        objects = _core.data.continuous(
            self.location,
            self.below,
            self.above,
            self.uniform,
            self.factors,
            self.presence,
            mean,
            std,
            run,
        )
        _, quantiles, pooled = self.assumptions
        if self.limits is not None and quantiles is not None:
            return objects.with_limits(self.limits, quantiles, run)
        if self.counts is not None and pooled is not None:
            return objects.with_counts(*self.counts.for_core(pooled))
        return objects


Pdfs = Discrete | Continuous


def any_limits(sides: Sides) -> Sides | None:
    return sides if sides.any() else None


def offsets_of(counts: Ints) -> Ints:
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def simplest(pdfs: Continuous) -> Pdfs:
    """Points if no value has an error, so that algorithms need not sample them."""
    if (
        pdfs.assumed is not None
        or not pdfs.plain
        or any((errors[:1] > 0).any() or (errors > 0).any() for errors in pdfs.sides)
    ):
        return pdfs
    return Discrete.points(pdfs.location, pdfs.presence)
