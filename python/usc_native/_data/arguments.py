"""Reads the arguments that go with data, in the data's rows, columns and units."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._types import Bools, Floats
from . import units
from .arrays import TABLE, broadcast, probabilities, refuse, require_axes
from .labelled import Labelled, read
from .matching import is_a, is_default, row_labels, row_order
from .schema import Schema
from .table import is_table


def in_row_order(schema: Schema, name: str, given: Any, model: str = "data") -> Any:
    """A Series, frame or DataArray with its rows in the data's order. Anything else as it is."""
    order = row_order(name, row_labels(given), model, schema.index, schema.given_ids)
    if order is None:
        return given
    return given[order] if is_a(given, "xarray", "DataArray") else given.iloc[order]


def presence(schema: Schema, probability: object, count: int, model: str) -> Floats | None:
    """The chance of each row, if there is any."""
    if probability is None:
        return None
    ordered = in_row_order(schema, "probability", probability, model)
    return probabilities("probability", ordered, (count,), ["row"])


def by_column(schema: Schema, name: str, given: Any, default: float | None = None) -> Labelled:
    """One number, or one for each column, as it was given or by name."""
    if is_a(given, "xarray", "DataArray") and given.ndim == 1 and given.indexes:
        given = dict(zip(row_labels(given), given.data, strict=True))
    return read(name, schema.in_column_order(name, given, default))


def per_column(schema: Schema, name: str, given: object, default: float | None = None) -> Floats:
    """A difference, such as a width, for each column, in that column's unit."""
    own = by_column(schema, name, given, default)
    if own.values.shape not in ((), (1,), (schema.n_features,)):
        raise ValueError(
            f"{name} must be a number or one for each of {schema.n_features} columns, "
            f"not of shape {own.values.shape}"
        )
    values = own.in_units(schema.column_units, "data", differences=True).values
    return np.full(schema.n_features, values)


def length(schema: Schema, name: str, given: Any) -> Any:
    """A Quantity as a distance across all columns. Anything else is returned as it is."""
    unit = units.unit_of(given)
    if unit is None or given.ndim:
        return given
    if schema.common_unit is None and any(schema.column_units):
        raise ValueError(
            f"{name} is in '{unit}', but data has the units {list(schema.column_units)}; bring "
            "its columns to one unit with to_units()"
        )
    return float(read(name, given).in_units([schema.common_unit], "data", differences=True).values)


def places(schema: Schema, name: str, given: Any) -> Floats:
    """Rows with the data's columns, such as centers. Their values are not checked."""
    own = read(name, _rows_first(schema, given), copy=True)
    require_axes(name, own.values, TABLE)
    own = own.in_column_order(schema.given_names, "data")
    if own.values.shape[1] != schema.n_features:
        raise ValueError(
            f"{name} has {own.values.shape[1]} columns, but data has {schema.n_features}"
        )
    return own.in_units(schema.column_units, "data", differences=False).values


def _rows_first(schema: Schema, given: Any) -> Any:
    """A DataArray with the data's dimension of rows first, and that of columns last."""
    if schema.dimensions is None or not is_a(given, "xarray", "DataArray"):
        return given
    rank = dict(zip(schema.dimensions, (-1, 1), strict=True))
    return given.transpose(*sorted(given.dims, key=lambda x: rank.get(str(x), 0)))


def _runs_along_rows(schema: Schema, given: Any) -> bool:
    """Whether the labels of a flat argument say that it has a value for each row."""
    if is_a(given, "xarray", "DataArray") and schema.dimensions:
        return str(given.dims[0]) == schema.dimensions[0]
    labels = row_labels(given)
    if labels is None or schema.index is None:
        return False
    if is_default(labels):
        return len(labels) == len(schema.index) and len(labels) not in (1, schema.n_features)
    named = set(map(str, labels[: schema.n_features])) & set(schema.feature_names)
    return not named and bool(schema.index.isin(labels).all())


def _columns_to_match(schema: Schema, model: Labelled, own: Labelled) -> Sequence[Hashable] | None:
    """The model's own labels, unless the argument goes by the names that replace them."""
    renamed = own.columns is not None and set(map(str, own.columns)) >= set(schema.feature_names)
    return schema.given_names if model.columns is None or renamed else model.columns


def unaligned(schema: Schema, name: str, given: Any, *, differences: bool) -> Labelled:
    """An argument that goes with each cell, with its own labels."""
    given = _rows_first(schema, given)
    if isinstance(given, dict) and not any(map(np.ndim, given.values())):
        own = replace(read(name, list(given.values())), columns=list(given))
    else:
        own = read(name, given, differences=differences)
    if own.values.ndim == 1 and _runs_along_rows(schema, given):
        own = replace(own, values=own.values[:, None], columns=None)
    return own


def aligned(schema: Schema, model: Labelled, own: Labelled) -> Labelled:
    """In the rows and the columns of the (n, d) `model`."""
    if own.values.ndim == 2 and len(own.values) > 1:
        order = row_order(own.name, own.rows, model.name, schema.index, schema.given_ids)
        own = own if order is None else replace(own, values=own.values[order])
    return own.in_column_order(_columns_to_match(schema, model, own), model.name, renamed=True)


def cells(schema: Schema, model: Labelled, name: str, given: Any, *, differences: bool) -> Labelled:
    """Errors or bounds in the rows, the columns and the units of the (n, d) `model`."""
    own = aligned(schema, model, unaligned(schema, name, given, differences=differences))
    return own.in_units(schema.column_units, model.name, differences=differences)


def flags(schema: Schema, model: Labelled, name: str, given: Any) -> Bools:
    """Booleans of the model's shape. A frame or a dict may leave out columns that have none."""
    own = unaligned(schema, name, given, differences=False)
    names = list(map(str, own.columns or ()))
    if names and set(names) < set(schema.feature_names):
        padded = np.zeros((*own.values.shape[:-1], schema.n_features))
        padded[..., schema.column_numbers(name, names)] = own.values
        own = replace(own, values=padded, columns=schema.feature_names)
    per_row = f"for one flag per row, pass the array {name}[:, None]"
    values = broadcast(name, aligned(schema, model, own).values, model.values.shape, per_row)
    bad = (values != 0) & (values != 1) & ~np.isnan(values)
    rule = "must be boolean, and true where the value is a limit"
    refuse(name, values, bad, rule, TABLE, names=schema.given_names)
    return np.asarray(values == 1)


def errors(schema: Schema, model: Labelled, name: str, given: object) -> Floats:
    """`cells` of errors, as a new array of the model's shape."""
    per_row = f"for one error per row, pass the array {name}[:, None]"
    values = cells(schema, model, name, given, differences=True).values
    return broadcast(name, values, model.values.shape, per_row)


def covariances(schema: Schema, model: Labelled, name: str, given: Any) -> Floats:
    """A new (d, d) or (n, d, d) array in the rows, the columns and the units of `model`."""
    if isinstance(given, list | tuple) and given and is_table(given[0]):
        given = [covariances(schema, model, f"{name}[{i}]", x) for i, x in enumerate(given)]
    given = _rows_first(schema, given)
    own = read(name, given, copy=True, differences=True)
    n, d = model.values.shape
    if own.values.ndim == 3:
        order = row_order(name, own.rows, model.name, schema.index, schema.given_ids)
        own = own if order is None else replace(own, values=own.values[order])
    if own.values.ndim in (2, 3) and own.values.shape[-1] == own.values.shape[-2]:
        # Both axes of a matrix hold columns. One without labels follows the other.
        down = own.rows if own.values.ndim == 2 else None
        if own.dimensions:
            down = given.indexes.get(own.dimensions[-2])
        down = own.columns if down is None or is_default(down) else list(down)
        wanted = _columns_to_match(schema, model, own) or own.columns
        own = own.in_column_order(wanted, model.name, renamed=True).in_one_unit(differences=True)
        turned = Labelled(name, own.values.swapaxes(-1, -2), columns=down)
        turned = turned.in_column_order(wanted, model.name, renamed=True)
        own = replace(own, values=np.ascontiguousarray(turned.values.swapaxes(-1, -2)))
    if own.values.shape not in ((n, d, d), (d, d)):
        raise ValueError(
            f"{name} must have the shape {(n, d, d)} or {(d, d)}, not {own.values.shape}"
        )
    if own.units == (None,):
        return own.values
    steps = Labelled(f"the root of {name}", np.ones(d), (units.root(own.units[0]),))
    factors = steps.in_units(schema.column_units, model.name, differences=True).values
    return own.values * np.outer(factors, factors)
