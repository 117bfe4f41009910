"""What becomes of a value that has no error."""

import warnings
from collections.abc import Sequence

import numpy as np

from .._text import counted, listing
from .._types import Floats, Ints

_CAUTIOUS_QUANTILE = 0.95


def _cautious_error(values: Floats, errors: Floats) -> float:
    # Exact values say nothing about how large an error can be.
    known = errors[errors > 0]
    if known.size:
        return float(np.quantile(known, _CAUTIOUS_QUANTILE, method="higher", overwrite_input=True))
    low, high = np.nanquantile(values, [0.16, 0.84])
    return float(high / 2 - low / 2)


def complete_errors(values: Floats, below: Floats, above: Floats | None = None) -> Ints:
    """Give a cautious error to each value that has none, in place, and count them by column.

    The errors of a missing value become NaN.
    """
    sides = [below] if above is None else [below, above]
    if not any(np.isnan(matrix.min()) for matrix in (values, *sides)):
        return np.zeros(values.shape[1], dtype=np.int64)
    missing = np.isnan(values)
    unknown = np.zeros(values.shape, dtype=bool)
    for errors in sides:
        np.copyto(errors, np.nan, where=missing)
        unknown |= np.isnan(errors)
    unknown ^= missing
    rows, columns = np.divmod(np.flatnonzero(unknown), values.shape[1])
    counts = np.bincount(columns, minlength=values.shape[1])
    # A side that is not known is taken to be no shorter than the one that is.
    other_side = np.fmax(below[rows, columns], sides[-1][rows, columns])
    for errors in sides:
        cautious = np.zeros(len(counts))
        for j in np.flatnonzero(counts):
            cautious[j] = _cautious_error(values[:, j], errors[:, j].copy())
        given = errors[rows, columns]
        assumed = np.fmax(cautious[columns], other_side)
        errors[rows, columns] = np.where(np.isnan(given), assumed, given)
    return counts


def warn_of_unknown_errors(
    counts: Ints, cause: str, names: Sequence[str] = (), correlations: int = 0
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
        warnings.warn(". ".join(sentences), stacklevel=4)
