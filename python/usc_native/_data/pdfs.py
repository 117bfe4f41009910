"""The two ways in which pdfs are stored. cpp/usc/data/objects.hpp defines the fields."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import _core
from .._types import Bools, Floats, Ints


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
    # The errors that were not given, as (sides, n, d), and the cautious ones in their place, as
    # (sides, d). There is one side for both, or one for each.
    assumed: Bools | None = None
    cautious: Floats | None = None

    @property
    def kind(self) -> str:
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
            self.cautious,
        )

    def to_core(self, run: _core.Run) -> _core.data.Objects:
        mean, std = None, None
        if self.above is None:
            mean, std = self.location, self.below
            if self.uniform.any():
                std = std * np.where(self.uniform, 3**-0.5, 1.0)
        return _core.data.continuous(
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


Pdfs = Discrete | Continuous


def offsets_of(counts: Ints) -> Ints:
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def simplest(pdfs: Continuous) -> Pdfs:
    """Points if no value has an error, so that algorithms need not sample them."""
    sides = [pdfs.below] if pdfs.above is None else [pdfs.below, pdfs.above]
    if pdfs.assumed is not None or any(
        (errors[:1] > 0).any() or (errors > 0).any() for errors in sides
    ):
        return pdfs
    return Discrete.points(pdfs.location, pdfs.presence)
