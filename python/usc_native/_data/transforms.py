"""Changes of scale that carry the uncertainty along."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .. import _core
from .._types import Bools, Floats
from . import arguments, units
from .arrays import broadcast, refuse, row_blocks
from .pdfs import Continuous, Discrete, Pdfs, any_limits
from .schema import Moments, Schema
from .steps import Logarithm, Rescale, Standardize
from .units import Unit
from .unknown_errors import assumed_anew, rates_of


def _finite(argument: str, numbers: Floats) -> Floats:
    refuse(argument, numbers, ~np.isfinite(numbers), "must be finite", ["column"])
    return numbers


def require_coordinates(pdfs: Pdfs) -> None:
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
    assumed, limits = pdfs.assumed, pdfs.limits
    if assumed is not None and mirrored.any():
        assumed = np.where(mirrored, assumed[::-1], assumed)
    return replace(
        pdfs,
        location=location,
        below=below,
        above=above,
        factors=factors,
        assumed=assumed,
        assumptions=pdfs.assumptions.rescaled(origin, factor, offset),
        limits=None if limits is None else any_limits(limits * np.sign(factor).astype(np.int8)),
        counts=pdfs.counts and pdfs.counts.rescaled(origin, factor, offset),
    )


def _with_units(schema: Schema, new: Sequence[Unit]) -> Schema:
    """Standardized data keeps the units that it once had, which `standardize(like=)` needs."""
    if schema.standardized:
        return schema
    return replace(schema, units=None if set(new) == {None} else tuple(new))


def affine(
    pdfs: Pdfs, schema: Schema, origin: Floats | float, factor: Floats, offset: Floats | float
) -> tuple[Pdfs, Schema]:
    """The data as (x - origin) * factor + offset."""
    periods = schema.periods and schema.periods.rescaled(origin, factor, offset)
    return rescaled(pdfs, origin, factor, offset), replace(schema, periods=periods)


def rescale(pdfs: Pdfs, schema: Schema, factor: object, offset: object) -> tuple[Pdfs, Schema]:
    require_coordinates(pdfs)
    d, before = schema.n_features, schema.stage
    # A Series that is too short is more likely a mistake than a choice of columns.
    given = arguments.by_column(
        schema, "factor", factor, 1 if isinstance(factor, Mapping) else None
    )
    factors = _finite("factor", broadcast("factor", given.values, (d,)))
    triples = zip(schema.column_units, factors, given.units * (d // len(given.units)), strict=True)
    schema = _with_units(schema, [units.of_products(*triple) for triple in triples])
    default = 0 if isinstance(offset, Mapping) else None
    offsets = _finite("offset", arguments.per_column(schema, "offset", offset, default))
    # A bare, positive factor turns one unit into another.
    has_unit = np.array([unit is not None for unit in schema.column_units])
    bare = set(given.units) == {None} and not offsets.any()
    converts = bare and bool(np.where(has_unit, factors > 0, factors == 1).all())
    step = Rescale(before, tuple(factors.tolist()), tuple(offsets.tolist()), converts)
    return affine(pdfs, schema.after(step), 0.0, factors, offsets)


def in_units(pdfs: Pdfs, schema: Schema, wanted: Sequence[Unit], model: str) -> tuple[Pdfs, Schema]:
    """Convert the columns that have a unit, and for which one is wanted."""
    own = schema.column_units
    new = [a if a is None or b is None else b for a, b in zip(own, wanted, strict=True)]
    if tuple(new) == own:
        return pdfs, schema
    maps = [
        units.linear_map(a, b, f"column {name!r}", model)
        for a, b, name in zip(own, new, schema.feature_names, strict=True)
    ]
    factors, offsets = np.array(maps).T
    step = Rescale(schema.stage, tuple(factors.tolist()), tuple(offsets.tolist()), converts=True)
    return affine(pdfs, _with_units(schema.after(step), new), 0.0, factors, offsets)


def standardize(pdfs: Pdfs, schema: Schema, moments: Moments) -> tuple[Pdfs, Schema]:
    require_coordinates(pdfs)
    center, spread = map(np.array, moments)
    schema = replace(schema.after(Standardize(schema.stage, *moments)), standardized=moments)
    return affine(pdfs, schema, center, 1 / spread, 0.0)


def column_moments(mean: Floats, std: Floats, weights: Floats | None = None) -> Moments:
    """The center and spread of each column, errors included; 0 and 1 where it has none."""
    everything = np.array([0, len(mean)], dtype=np.int64)
    shares = None if weights is None else weights / weights.max()
    of_means, of_errors = (
        _core.data.discrete(values, everything, shares, None, None, None, _core.Run())
        for values in (mean, std)
    )
    spread = np.hypot(of_means.std[0], np.hypot(of_errors.mean[0], of_errors.std[0]))
    usable = spread >= np.finfo(np.float64).tiny
    center = np.nan_to_num(of_means.mean[0])
    return tuple(center.tolist()), tuple(np.where(usable, spread, 1.0).tolist())


def _require_positive(
    values: Floats, picked: Bools, pdfs: Pdfs, names: Sequence[str], what: str
) -> None:
    bad = values <= 0
    bad &= picked
    if bad.any():
        at, j = divmod(int(np.argmax(bad)), len(names))
        row = np.searchsorted(pdfs.offsets, at, "right") - 1 if isinstance(pdfs, Discrete) else at
        raise ValueError(
            f"column {names[j]!r} has the {what} {values[at, j]:.10g} at row {row}, which has no "
            "logarithm; leave the column out, shift it with rescale(offset=...), or drop the row"
        )


def _log_values(values: Floats, picked: Bools, unit: float) -> Floats:
    # Taking all logarithms and putting the other columns back is faster than picking columns.
    with np.errstate(divide="ignore", invalid="ignore"):
        logged = np.log(values)
    logged /= unit
    np.copyto(logged, values, where=~picked)
    return logged


def _log_densities(pdfs: Continuous, picked: Bools, unit: float) -> Continuous:
    below = pdfs.below.copy()
    above = (pdfs.below if pdfs.above is None else pdfs.above).copy()
    # An error bar that reaches zero would become endless. Bounds are known to be positive.
    longest = np.where(pdfs.uniform, np.inf, math.log(10))
    for rows in row_blocks(*below.shape):
        with np.errstate(all="ignore"):
            up = np.log1p(np.minimum(above[rows] / pdfs.location[rows], 1e308))
            down = -np.log1p(-np.minimum(below[rows] / pdfs.location[rows], 1))
        np.divide(np.minimum(down, np.maximum(up, longest)), unit, out=below[rows], where=picked)
        np.divide(up, unit, out=above[rows], where=picked)
    symmetric = pdfs.above is None and not (pdfs.below[:, picked] > 0).any()
    location = _log_values(pdfs.location, picked, unit)
    logged = replace(pdfs, location=location, below=below, above=None if symmetric else above)
    # Errors are assumed anew: a bar that was cautious may reach zero, and then has no logarithm.
    return assumed_anew(logged, pdfs.assumptions.logged(picked, unit), logarithms=True)


def logarithm(pdfs: Pdfs, schema: Schema, columns: object, base: float) -> tuple[Pdfs, Schema]:
    require_coordinates(pdfs)
    names, unit = list(schema.feature_names), math.log(base)
    picked = np.zeros(len(names), dtype=bool)
    picked[slice(None) if columns is None else schema.column_numbers("columns", columns)] = True
    if schema.periods:
        schema.periods.refuse(names, "a logarithm", picked)
    if isinstance(pdfs, Discrete):
        _require_positive(pdfs.values, picked, pdfs, names, "value")
        pdfs = replace(pdfs, values=_log_values(pdfs.values, picked, unit))
    elif pdfs.counts is not None and pdfs.assumptions.pooled is not None:
        counts = pdfs.counts.logged(picked, unit, pdfs.assumptions.pooled, names)
        pdfs = rates_of(counts, pdfs.assumptions.logged(picked, unit).pooled, pdfs.presence)
    else:
        _require_positive(pdfs.location, picked, pdfs, names, "value")
        if (bounded := picked & pdfs.uniform).any():
            given = bounded if pdfs.assumed is None else bounded & ~pdfs.assumed[0]
            given = given if pdfs.limits is None else given & (pdfs.limits == 0)
            _require_positive(pdfs.location - pdfs.below, given, pdfs, names, "lower bound")
        pdfs = _log_densities(pdfs, picked, unit)
    function, new = "log10" if base == 10 else "log", list(schema.column_units)
    for j in np.flatnonzero(picked):
        names[j], new[j] = f"{function}({names[j]})", units.of_logarithms(new[j], function)
    given_names = schema.given_names and tuple(names)
    schema = schema.after(Logarithm(schema.stage, tuple(np.flatnonzero(picked).tolist()), base))
    return pdfs, replace(_with_units(schema, new), given_names=given_names)
