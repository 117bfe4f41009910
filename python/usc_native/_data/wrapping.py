"""Data in columns that wrap.

Each object's mean lies within the period, ends included, and its samples lie together around that
mean. So its mean and its spread are those on the circle, though a sample may lie past an end.
"""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from .. import _core
from .._types import Floats
from . import arguments
from .pdfs import Continuous, Discrete, Pdfs
from .periods import Periods
from .schema import Schema
from .steps import Wrap
from .transforms import require_coordinates

# Periods that went through different changes of unit or scale may differ by this share.
_ROUNDING = 1e-9


def asked_periods(schema: Schema, given: object) -> Floats:
    """The period that the user gave for each column, or 0."""
    listed = schema.in_column_order("periods", given, ...)
    named = np.full(schema.n_features, True)
    if isinstance(listed, list | tuple) and len(listed) == schema.n_features:
        named = np.array([x is not None and x is not ... for x in listed])
        listed = [x if known else 0 for x, known in zip(listed, named, strict=True)]
    lengths = arguments.per_column(schema, "periods", listed)
    for j in np.flatnonzero(named & ~(np.isfinite(lengths) & (lengths > 0))):
        raise ValueError(
            f"the period of column {schema.feature_names[j]!r} must be finite and above zero, "
            f"not {lengths[j]:g}"
        )
    return lengths


def periods_of(schema: Schema, given: object, values: Floats) -> Periods | None:
    """The schema's periods with the given ones. Columns run along the last axis of `values`."""
    known = schema.periods or Periods(*[(0.0,) * schema.n_features] * 2)
    lengths, starts = map(list, known)
    for j, length in enumerate(asked_periods(schema, given).tolist()):
        if length and not lengths[j]:
            # Longitudes run from -180 or from 0, and results follow most of the values.
            column = values[..., j]
            signed = np.count_nonzero(column < 0) > np.count_nonzero(column > length / 2)
            lengths[j], starts[j] = length, -length / 2 if signed else 0.0
        elif length and not math.isclose(length, lengths[j], rel_tol=_ROUNDING):
            raise ValueError(
                f"column {schema.feature_names[j]!r} has the period {lengths[j]:g} already, so it "
                f"cannot have {length:g}"
            )
    return Periods(tuple(lengths), tuple(starts)) if any(lengths) else None


def together(samples: Discrete, periods: Periods) -> Floats:
    """The values, with each object's within half a period of their circular mean."""
    values, firsts, counts = samples.values.copy(), samples.offsets[:-1], np.diff(samples.offsets)
    for j in periods.columns:
        turns = values[:, j] / periods.lengths[j]
        arrows = np.nan_to_num(np.exp(2j * np.pi * turns))
        arrows *= 1 if samples.weights is None else samples.weights
        middles = np.angle(np.add.reduceat(arrows, firsts)) / (2 * np.pi)
        apart = np.round(turns - np.repeat(middles, counts))
        # Samples that lie together already keep their digits.
        apart -= np.repeat(np.fmin.reduceat(apart, firsts), counts)
        values[:, j] -= apart * periods.lengths[j]
    return values


def _moved(pdfs: Pdfs, steps: Floats) -> Pdfs:
    """Each object with its row of `steps` added."""
    if isinstance(pdfs, Continuous):
        return replace(pdfs, location=pdfs.location + steps)
    return replace(pdfs, values=pdfs.values + np.repeat(steps, np.diff(pdfs.offsets), axis=0))


def brought_within(pdfs: Pdfs, periods: Periods) -> Pdfs:
    """Each object moved by whole periods, so that its mean is within them."""
    mean = pdfs.to_core(_core.Run()).mean
    steps = np.zeros(mean.shape)
    for j in periods.columns:
        turns = (mean[:, j] - periods.starts[j]) / periods.lengths[j]
        steps[:, j] = np.where((turns < 0) | (turns > 1), -np.floor(turns), 0) * periods.lengths[j]
    return _moved(pdfs, steps) if steps.any() else pdfs


def _require_close_replicates(pdfs: Pdfs, schema: Schema, periods: Periods) -> None:
    """Replicates are gone once averaged, and only their error shows that they may lie far apart."""
    count = schema.replicates
    if count < 2 or not isinstance(pdfs, Continuous):
        return
    for j in periods.columns:
        if schema.periods and schema.periods.lengths[j]:
            continue
        # The least standard error of replicates of which two are half a period apart.
        least = periods.lengths[j] / 2 / math.sqrt(2 * count * (count - 1))
        wide = pdfs.below[:, j] > least
        if pdfs.assumed is not None:
            wide &= ~pdfs.assumed[0, :, j]
        for row in np.flatnonzero(wide):
            raise ValueError(
                f"the replicates of column {schema.feature_names[j]!r} at row {row} may lie on "
                "both sides of the wrap, and have been averaged; pass periods= to from_replicates"
            )


def wrapped(pdfs: Pdfs, schema: Schema, periods: Periods | None) -> tuple[Pdfs, Schema]:
    if periods and len(pdfs.values if isinstance(pdfs, Discrete) else pdfs.location):
        _require_close_replicates(pdfs, schema, periods)
        if isinstance(pdfs, Discrete) and not pdfs.precise:
            pdfs = replace(pdfs, values=together(pdfs, periods))
        pdfs = brought_within(pdfs, periods)
    return pdfs, replace(schema, periods=periods)


def with_period(pdfs: Pdfs, schema: Schema, given: object) -> tuple[Pdfs, Schema]:
    require_coordinates(pdfs)
    values = pdfs.values if isinstance(pdfs, Discrete) else pdfs.location
    periods = periods_of(schema, given, values)
    return wrapped(pdfs, schema.after(Wrap(schema.stage, periods)) if periods else schema, periods)


def replicates_together(stack: Floats, periods: Periods) -> Floats:
    """An (n, r, d) stack, with each object's replicates on one side of the wrap."""
    n, count, d = stack.shape
    offsets = np.arange(n + 1, dtype=np.int64) * count
    return together(Discrete(stack.reshape(-1, d), offsets), periods).reshape(stack.shape)


def as_fitted(pdfs: Pdfs, schema: Schema, fitted: Schema) -> tuple[Pdfs, Schema]:
    """New rows, with the periods of the fitted data. They may lack them, but not have others."""
    for j in schema.periods.columns if schema.periods else ():
        own, wanted = (x.lengths[j] if x else 0 for x in (schema.periods, fitted.periods))
        if not math.isclose(own, wanted, rel_tol=_ROUNDING):
            raise ValueError(
                f"column {schema.feature_names[j]!r} has the period {own:g}, but was fitted with "
                f"{f'the period {wanted:g}' if wanted else 'none'}"
            )
    return wrapped(pdfs, schema, fitted.periods)


def turned(pdfs: Pdfs, schema: Schema, origins: Floats) -> tuple[Pdfs, Schema]:
    """The data with each circle counted from its origin, which is 0 in the other columns."""
    assert schema.periods
    periods = Periods(schema.periods.lengths, (0.0,) * schema.n_features)
    if isinstance(pdfs, Continuous):
        pdfs = replace(pdfs, location=pdfs.location - origins)
    else:
        pdfs = replace(pdfs, values=pdfs.values - origins)
    return brought_within(pdfs, periods), replace(schema, periods=periods)


def in_one_piece(schema: Schema, values: Floats, weights: Floats | None = None) -> Floats:
    """The values with each circle cut where that leaves the least variance.

    Their mean is then the Fréchet mean, and their variance the mean squared distance from it.
    """
    if not schema.periods:
        return values
    values = values.copy()
    weights = np.ones(len(values)) if weights is None else weights / weights.max()
    for j in schema.periods.columns:
        rows = np.flatnonzero(~np.isnan(values[:, j]) & (weights > 0))
        if len(rows) == 0:
            continue
        rows = rows[np.argsort(values[rows, j])]
        length, shares = schema.periods.lengths[j], weights[rows] / weights[rows].sum()
        turns = (values[rows, j] - shares @ values[rows, j]) / length
        # What the variance gains if the values up to each go round to the other end.
        moved = np.cumsum(shares)
        gains = 2 * np.cumsum(shares * turns) + moved * (1 - moved)
        if gains[:-1].min(initial=0) < 0:
            values[rows[: gains[:-1].argmin() + 1], j] += length
    return values
