"""What becomes of a value that has no error."""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .._text import counted, listing
from .._types import Bools, Floats, Ints
from .arrays import row_blocks

_CAUTIOUS_QUANTILE = 0.95


class Assumed(NamedTuple):
    # By column, the values whose error was not known on one side or both.
    counts: Ints
    # The values that had no error at all, unless there are none.
    cells: Bools | None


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
        return Assumed(counts, None)
    cells = np.empty(values.shape, dtype=bool)
    for rows in row_blocks(*values.shape):
        missing = np.isnan(values[rows])
        for errors in sides:
            np.putmask(errors[rows], missing, np.nan)
        no_minus, no_plus = np.isnan(below[rows]), np.isnan(sides[-1][rows])
        counts += np.count_nonzero((no_minus | no_plus) ^ missing, axis=0)
        cells[rows] = (no_minus & no_plus) ^ missing
    if counts.any():
        if cautious is None:
            cautious = cautious_errors(values, sides, np.flatnonzero(counts))
        cautious = np.broadcast_to(cautious, (len(sides), len(counts)))
        for rows in row_blocks(*values.shape):
            # A side that is not known is taken to be no shorter than the one that is.
            other_side = np.fmax(below[rows], sides[-1][rows])
            for errors, assumed in zip(sides, cautious, strict=True):
                unknown = np.isnan(errors[rows]) ^ np.isnan(values[rows])
                np.putmask(errors[rows], unknown, np.fmax(assumed, other_side))
    return Assumed(counts, cells if cells.any() else None)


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
