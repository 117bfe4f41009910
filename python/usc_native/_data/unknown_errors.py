"""Completes pdfs from what their columns say: of values with no error, of limits and of counts."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import _core
from .._text import counted, listing
from .._types import Bools, Floats, Ints
from .arrays import columns_with, row_blocks
from .assumptions import Assumptions, column_quantiles
from .counts import Counts
from .error_curves import ErrorCurves
from .pdfs import Continuous, Discrete, Pdfs

# Enough rows for a rough spread, and enough errors for a high quantile, in a result of tens of kB.
_TYPICAL_ROWS, _TYPICAL_ERRORS = 64, 2048


def _unknown_cells(values: Floats, sides: Sequence[Floats]) -> Bools | None:
    """For each side, the values without an error. The errors of missing values become NaN."""
    if not values.size or not any(np.isnan(matrix.min()) for matrix in (values, *sides)):
        return None
    cells = np.empty((len(sides), *values.shape), dtype=bool)
    for rows in row_blocks(*values.shape):
        missing = np.isnan(values[rows])
        for errors, unknown in zip(sides, cells, strict=True):
            np.putmask(errors[rows], missing, np.nan)
            unknown[rows] = np.isnan(errors[rows]) ^ missing
    return cells if cells.any() else None


def _with_errors(pdfs: Continuous) -> Continuous:
    known, d = pdfs.assumptions, len(pdfs.uniform)
    if pdfs.above is not None and pdfs.limits is not None:
        # A limit has one error.
        cells = np.nonzero(pdfs.limits)
        below, above = pdfs.below[cells], pdfs.above[cells]
        both = np.fmin(below, above) / 2 + np.fmax(below, above) / 2
        pdfs.below[cells] = pdfs.above[cells] = both
    unknown = _unknown_cells(pdfs.location, pdfs.sides)
    if unknown is None:
        return pdfs
    lacking = np.flatnonzero(known.lack_errors(columns_with(unknown, d)))
    curves = ErrorCurves.of(pdfs.location, pdfs.sides, pdfs.limits, lacking)
    curves = known.errors.or_else(curves) if known.errors else curves
    if pdfs.above is None and curves.lopsided:
        pdfs = replace(pdfs, above=pdfs.below.copy())
    knots, cautious, typical = curves
    _core.data.fill_errors(
        pdfs.location,
        pdfs.below,
        pdfs.above,
        pdfs.limits,
        knots,
        cautious[0],
        cautious[-1],
        typical,
    )
    unknown = unknown if pdfs.assumed is None else unknown | pdfs.assumed
    return replace(pdfs, assumed=unknown, assumptions=known._replace(errors=curves))


def completed(pdfs: Continuous, *, logarithms: bool = False) -> Continuous:
    """The pdfs with an error for every value, written in place, and a distribution for every limit.

    Their own `assumptions` come first, and the rest are taken from their rows.
    """
    pdfs = _with_errors(pdfs)
    if pdfs.limits is None:
        return pdfs
    lacking = np.flatnonzero(pdfs.assumptions.lack_quantiles(pdfs.limited))
    own = column_quantiles(pdfs.location, pdfs.limits, lacking, logarithms=logarithms)
    return replace(pdfs, assumptions=pdfs.assumptions.or_else(Assumptions(quantiles=own)))


def rates_of(counts: Counts, pooled: Floats | None, presence: Floats | None) -> Continuous:
    """The pdfs of counted values, under the prior of these pooled rates or else of their own."""
    own = counts.pooled()
    pooled = own if pooled is None else np.where(np.isnan(counts.rates(pooled)), own, pooled)
    mean, std = _core.data.count_moments(*counts.for_core(pooled))
    uniform, known = np.zeros(len(pooled), dtype=bool), Assumptions(pooled=pooled)
    return Continuous(mean, std, None, uniform, presence=presence, assumptions=known, counts=counts)


def assumed_anew(pdfs: Continuous, known: Assumptions, *, logarithms: bool = False) -> Continuous:
    """The pdfs with other assumptions."""
    if pdfs.counts is not None:
        return rates_of(pdfs.counts, known.pooled, pdfs.presence)
    below, above = pdfs.below, pdfs.above
    if pdfs.assumed is not None:
        below = np.where(pdfs.assumed[0], np.nan, below)
        above = None if above is None else np.where(pdfs.assumed[-1], np.nan, above)
    elif pdfs.limits is None:
        return replace(pdfs, assumptions=known)
    elif above is not None:
        below, above = below.copy(), above.copy()
    pdfs = replace(pdfs, below=below, above=above, assumptions=known)
    return completed(pdfs, logarithms=logarithms)


def without_errors(pdfs: Continuous) -> Ints:
    """By column, the values that got a cautious error."""
    if pdfs.assumed is None:
        return np.zeros(pdfs.location.shape[1], dtype=np.int64)
    cells = pdfs.assumed[0] | pdfs.assumed[-1]
    return np.asarray(
        np.count_nonzero(cells if pdfs.limits is None else cells & (pdfs.limits == 0), axis=0)
    )


class TypicalRows(NamedTuple):
    """What a result keeps of its data, so that new rows are completed as its own were."""

    # The moments of a few evenly spaced rows. `std` is None if the data is precise.
    mean: Floats
    std: Floats | None
    # Those of the data itself, which cover the columns that needed any.
    used: Assumptions

    @classmethod
    def of(cls, pdfs: Pdfs, mean: Floats, std: Floats) -> TypicalRows:
        if isinstance(pdfs, Discrete) and pdfs.precise:
            return cls(mean[:: 1 + len(mean) // _TYPICAL_ROWS].copy(), None, Assumptions())
        step = 1 + len(std) // max(_TYPICAL_ROWS, _TYPICAL_ERRORS // std.shape[1])
        mean, std = mean[::step].copy(), std[::step].copy()
        if isinstance(pdfs, Discrete):
            return cls(mean, std, Assumptions())
        if pdfs.limits is not None:
            # The spread beyond a limit is not an error of measurement.
            std[pdfs.limits[::step] != 0] = np.nan
        return cls(mean, std, pdfs.assumptions)

    def assumptions(self, errors: Bools, limits: Bools) -> Assumptions:
        """With those that new rows need, which lack errors and have limits in these columns."""
        std = np.zeros_like(self.mean) if self.std is None else self.std
        curves = ErrorCurves.of(
            self.mean, [std], None, np.flatnonzero(self.used.lack_errors(errors))
        )
        lacking = np.flatnonzero(self.used.lack_quantiles(limits))
        quantiles = column_quantiles(self.mean, None, lacking) if len(lacking) else None
        return self.used.or_else(Assumptions(curves, quantiles))

    def complete(self, pdfs: Pdfs) -> Pdfs:
        """New rows, with the assumptions of these."""
        if isinstance(pdfs, Discrete) or (pdfs.assumed is None and pdfs.plain):
            return pdfs
        known = self.assumptions(columns_with(pdfs.assumed, len(pdfs.uniform)), pdfs.limited)
        return assumed_anew(pdfs, known.or_else(pdfs.assumptions))


def warn_of_unknown_errors(
    counts: Ints, cause: str, names: Sequence[str] = (), correlations: int = 0, stacklevel: int = 4
) -> None:
    """Warn once, at the line that called the constructor."""
    sentences = []
    if total := int(counts.sum()):
        places = [f"{counts[j]:,} in {name!r}" for j, name in enumerate(names) if counts[j]]
        sentences.append(
            f"{counted(total, 'value has', 'values have')} {cause}"
            f"{f' ({listing(places)})' if places else ''}; each was given a cautious error: the "
            "95th percentile of the errors of similar values, or the column's spread if it has none"
        )
    if correlations:
        subject = counted(correlations, "correlation is", "correlations are")
        sentences.append(f"{subject} missing, and taken to be zero")
    if sentences:
        warnings.warn(". ".join(sentences), stacklevel=stacklevel)
