"""Data in columns that wrap."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .._types import Floats
from . import arguments
from .pdfs import Pdfs
from .periods import Periods
from .schema import Schema
from .transforms import require_coordinates


def with_period(pdfs: Pdfs, schema: Schema, mean: Floats, given: object) -> tuple[Pdfs, Schema]:
    require_coordinates(pdfs)
    lengths = arguments.per_column(schema, "periods", given, np.nan)
    for j in np.flatnonzero((lengths <= 0) | np.isinf(lengths)):
        name = schema.feature_names[j]
        raise ValueError(f"the period of column {name!r} must be above zero, not {lengths[j]:g}")
    lengths = np.nan_to_num(lengths)
    starts = np.where((mean < 0).any(axis=0), -lengths / 2, 0.0)
    return pdfs, replace(schema, periods=Periods(tuple(lengths.tolist()), tuple(starts.tolist())))


def as_fitted(pdfs: Pdfs, schema: Schema, fitted: Schema) -> tuple[Pdfs, Schema]:
    """New rows, with the periods of the fitted data."""
    return pdfs, replace(schema, periods=fitted.periods)


def in_one_piece(schema: Schema, values: Floats) -> Floats:
    """The values with each wrapped column within half a period of its circular mean."""
    if not schema.periods:
        return values
    lengths = np.array(schema.periods.lengths)
    turns = np.exp(2j * np.pi * values / np.where(lengths > 0, lengths, np.inf))
    middles = np.angle(np.nansum(turns, axis=0)) / (2 * np.pi) * lengths
    return Periods(schema.periods.lengths, tuple(middles - lengths / 2)).within(values)
