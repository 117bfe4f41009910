"""What becomes of a value that has no error."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._text import counted, listing
from .._types import Bools, Floats, Ints
from .arrays import row_blocks
from .pdfs import Continuous, Discrete, Pdfs

_CAUTIOUS_QUANTILE = 0.95
# Enough rows for a rough spread, and enough errors for a high quantile, in a result of tens of kB.
_TYPICAL_ROWS, _TYPICAL_ERRORS = 64, 4096


class Assumed(NamedTuple):
    # By column, the values whose error was not known on one side or both.
    counts: Ints
    # For each side, the errors that were not known, and by column the cautious ones that they got.
    cells: Bools | None = None
    cautious: Floats | None = None


def _cautious_error(values: Floats, errors: Floats) -> float:
    # Exact values say nothing about how large an error can be.
    known = errors[errors > 0]
    if known.size:
        return float(np.quantile(known, _CAUTIOUS_QUANTILE, method="higher", overwrite_input=True))
    low, high = np.nanquantile(values, [0.16, 0.84])
    return float(high / 2 - low / 2)


def cautious_errors(values: Floats, sides: Sequence[Floats], columns: Iterable[int]) -> Floats:
    """For each side, the error to assume in each of these columns; NaN in the others."""
    cautious = np.full((len(sides), values.shape[1]), np.nan)
    for j in columns:
        cautious[:, j] = [_cautious_error(values[:, j], x[:, j]) for x in sides]
    return cautious


def complete_errors(
    values: Floats, below: Floats, above: Floats | None = None, cautious: Floats | None = None
) -> Assumed:
    """Give a cautious error to each value that has none, in place.

    The errors of a missing value become NaN. If these rows are only a part of the data, `cautious`
    holds the `cautious_errors` of the whole.
    """
    sides = [below] if above is None else [below, above]
    counts = np.zeros(values.shape[1], dtype=np.int64)
    if not any(np.isnan(matrix.min()) for matrix in (values, *sides)):
        return Assumed(counts)
    cells = np.empty((len(sides), *values.shape), dtype=bool)
    for rows in row_blocks(*values.shape):
        missing = np.isnan(values[rows])
        for errors in sides:
            np.putmask(errors[rows], missing, np.nan)
        for errors, unknown in zip(sides, cells, strict=True):
            unknown[rows] = np.isnan(errors[rows]) ^ missing
        counts += np.count_nonzero(cells[0, rows] | cells[-1, rows], axis=0)
    if not counts.any():
        return Assumed(counts)
    if cautious is None:
        cautious = cautious_errors(values, sides, np.flatnonzero(counts))
    cautious = np.broadcast_to(cautious, (len(sides), len(counts)))
    for rows in row_blocks(*values.shape):
        # A side that is not known is taken to be no shorter than the one that is.
        other_side = np.fmax(below[rows], sides[-1][rows])
        for errors, unknown, assumed in zip(sides, cells, cautious, strict=True):
            np.putmask(errors[rows], unknown[rows], np.fmax(assumed, other_side))
    return Assumed(counts, cells, cautious)


def assumed_anew(pdfs: Continuous, columns: Bools, cautious: Floats | None = None) -> Continuous:
    """The pdfs with other cautious errors in these columns: the given ones, or their own."""
    if pdfs.assumed is None:
        return pdfs
    lopsided = cautious is not None and not np.array_equal(
        cautious[0], cautious[-1], equal_nan=True
    )
    sides = [pdfs.below]
    if pdfs.above is not None or lopsided:
        sides.append(pdfs.below if pdfs.above is None else pdfs.above)
    unknown = np.broadcast_to(pdfs.assumed, (len(sides), *pdfs.below.shape))
    sides = [
        np.where(x & columns, np.nan, errors) for x, errors in zip(unknown, sides, strict=True)
    ]
    above = sides[1] if len(sides) == 2 else None
    given = None if cautious is None else cautious[: len(sides)]
    new = complete_errors(pdfs.location, sides[0], above, given).cautious
    used = (
        pdfs.cautious
        if new is None or pdfs.cautious is None
        else np.where(columns, new, pdfs.cautious)
    )
    return replace(pdfs, below=sides[0], above=above, assumed=unknown, cautious=used)


class TypicalRows(NamedTuple):
    """What a result keeps of its data, to give a new value without an error the same cautious one.

    Were that taken from the other new rows, a row's label would depend on its company.
    """

    # The moments of a few evenly spaced rows. `std` is None if the data is precise.
    mean: Floats
    std: Floats | None
    # The cautious errors that the data itself has, with NaN in the columns that needed none.
    used: Floats | None

    @classmethod
    def of(cls, pdfs: Pdfs, mean: Floats, std: Floats) -> TypicalRows:
        values = mean[:: 1 + len(mean) // _TYPICAL_ROWS].copy()
        if isinstance(pdfs, Discrete) and pdfs.precise:
            return cls(values, None, None)
        step = 1 + len(std) // max(_TYPICAL_ROWS, _TYPICAL_ERRORS // std.shape[1])
        return cls(values, std[::step].copy(), getattr(pdfs, "cautious", None))

    def cautious(self) -> Floats:
        """A row for both sides or for each, with NaN where the column had no values."""
        std = np.zeros_like(self.mean) if self.std is None else self.std
        known = (std > 0).any(axis=0) | ~np.isnan(self.mean).all(axis=0)
        own = cautious_errors(self.mean, [std], np.flatnonzero(known))
        return own if self.used is None else np.where(np.isnan(self.used), own, self.used)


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
            "95th percentile of its column's errors, or the column's spread if it has none"
        )
    if correlations:
        subject = counted(correlations, "correlation is", "correlations are")
        sentences.append(f"{subject} missing, and taken to be zero")
    if sentences:
        warnings.warn(". ".join(sentences), stacklevel=stacklevel)
