"""Changes of scale that carry the uncertainty along."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import _core
from .._types import Floats
from .arrays import broadcast, refuse
from .pdfs import Continuous, Discrete, Pdfs
from .schema import Moments, Schema


def per_column(schema: Schema, argument: str, given: object, default: float) -> Floats:
    """A number for each column, from a number, an array, or a mapping by name."""
    if isinstance(given, Mapping):
        numbers = np.full(schema.n_features, default)
        if given:
            columns = schema.column_numbers(argument, list(given))
            numbers[columns] = broadcast(argument, list(given.values()), (len(given),))
    else:
        numbers = broadcast(argument, given, (schema.n_features,))
    refuse(argument, numbers, ~np.isfinite(numbers), "must be finite", ["column"])
    return numbers


def _require_coordinates(pdfs: Pdfs) -> None:
    if isinstance(pdfs, Discrete) and pdfs.distances:
        raise ValueError("data holds only distances, and this needs coordinates")


def _mapped(
    values: Floats, origin: Floats | float, factor: Floats, offset: Floats | float
) -> Floats:
    with np.errstate(over="ignore"):
        result = values - origin
        result *= factor
        result += offset
    if np.isinf(result).any():
        raise ValueError("rescaling takes values beyond the range of float64")
    return result


def rescaled(pdfs: Pdfs, origin: Floats | float, factor: Floats, offset: Floats | float) -> Pdfs:
    """The pdfs of (x - origin) * factor + offset."""
    _require_coordinates(pdfs)
    if isinstance(pdfs, Discrete):
        return replace(pdfs, values=_mapped(pdfs.values, origin, factor, offset))
    below = _mapped(pdfs.below, 0, np.abs(factor), 0)
    above = None if pdfs.above is None else _mapped(pdfs.above, 0, np.abs(factor), 0)
    factors, mirrored = pdfs.factors, factor < 0
    if mirrored.any():
        if above is not None:
            below[:, mirrored], above[:, mirrored] = above[:, mirrored], below[:, mirrored]
        if factors is not None:
            factors = factors * np.where(mirrored, -1.0, 1.0)[:, None]
    location = _mapped(pdfs.location, origin, factor, offset)
    return replace(pdfs, location=location, below=below, above=above, factors=factors)


def column_moments(mean: Floats, std: Floats) -> Moments:
    """The center and spread of each column, errors included; 0 and 1 where it has none."""
    everything = np.array([0, len(mean)], dtype=np.int64)
    of_means, of_errors = (
        _core.data.discrete(values, everything, None, None, None, None, _core.Run())
        for values in (mean, std)
    )
    spread = np.hypot(of_means.std[0], np.hypot(of_errors.mean[0], of_errors.std[0]))
    usable = spread >= np.finfo(np.float64).tiny
    center = np.nan_to_num(of_means.mean[0])
    return tuple(center.tolist()), tuple(np.where(usable, spread, 1.0).tolist())


def _require_positive(name: str, values: Floats, pdfs: Pdfs, what: str) -> None:
    if (bad := values <= 0).any():
        at = int(np.argmax(bad))
        row = np.searchsorted(pdfs.offsets, at, "right") - 1 if isinstance(pdfs, Discrete) else at
        raise ValueError(
            f"column {name!r} has the {what} {values[at]:.10g} at row {row}, which has no "
            "logarithm; leave the column out, shift it with rescale(offset=...), or drop the row"
        )


def _log_densities(
    pdfs: Continuous, columns: Sequence[int], names: Sequence[str], unit: float
) -> Continuous:
    location, below = pdfs.location.copy(), pdfs.below.copy()
    above = (pdfs.below if pdfs.above is None else pdfs.above).copy()
    for j in columns:
        value, minus, plus = (matrix[:, j].copy() for matrix in (location, below, above))
        _require_positive(names[j], value, pdfs, "value")
        if pdfs.uniform[j]:
            _require_positive(names[j], value - minus, pdfs, "lower bound")
        with np.errstate(divide="ignore", over="ignore"):
            up = np.log1p(np.minimum(plus / value, 1e308))
            down = -np.log1p(-np.minimum(minus / value, 1))
        if not pdfs.uniform[j]:
            # An error bar that reaches zero would become endless.
            down = np.minimum(down, np.maximum(up, math.log(10)))
        location[:, j], below[:, j], above[:, j] = np.log(value) / unit, down / unit, up / unit
    symmetric = pdfs.above is None and np.array_equal(below, above, equal_nan=True)
    return replace(pdfs, location=location, below=below, above=None if symmetric else above)


def logarithm(pdfs: Pdfs, schema: Schema, columns: object, base: float) -> tuple[Pdfs, Schema]:
    _require_coordinates(pdfs)
    names, unit = list(schema.feature_names), math.log(base)
    picked = range(len(names)) if columns is None else schema.column_numbers("columns", columns)
    if isinstance(pdfs, Discrete):
        values = pdfs.values.copy()
        for j in picked:
            column = pdfs.values[:, j].copy()
            _require_positive(names[j], column, pdfs, "value")
            values[:, j] = np.log(column) / unit
        pdfs = replace(pdfs, values=values)
    else:
        pdfs = _log_densities(pdfs, picked, names, unit)
    if schema.given_names is None:
        return pdfs, schema
    for j in picked:
        names[j] = f"{'log10' if base == 10 else 'log'}({names[j]})"
    return pdfs, replace(schema, given_names=tuple(names))
