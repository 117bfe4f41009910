"""Checks of the arguments that the center methods share."""

from __future__ import annotations

import math

import numpy as np

from .. import _checks
from .._data import Schema, UncertainData, arguments, units
from .._data.arrays import TABLE, as_floats, measurements, refuse
from .._data.labelled import read
from .._data.pdfs import Discrete
from .._types import Floats, Ints

METRICS = ("euclidean", "manhattan", "chebyshev", "haversine")
# The metric of data that holds its own distances.
GIVEN = "given"
# A pole that was converted from another unit may be rounded up.
_POLE = 90 * (1 + 1e-7)
_LATITUDE = ("lat", "latitude")
_LONGITUDE = ("lon", "long", "lng", "longitude")


def _require_degrees(
    name: str, places: Floats, columns: tuple[str, ...] | None, axes: tuple[str, str]
) -> None:
    if places.shape[1] != 2:
        raise ValueError(
            f"metric='haversine' needs two columns, latitude and longitude, but {name} has "
            f"{places.shape[1]}"
        )
    if columns and (columns[0].lower() in _LONGITUDE or columns[1].lower() in _LATITUDE):
        raise ValueError(
            f"metric='haversine' needs latitude first, then longitude, but {name} has the columns "
            f"{list(columns)}; pass them in the order {list(columns[::-1])}"
        )
    latitudes = places[:, :1]
    rule = "must have latitudes from -90 to 90 degrees first, then longitudes"
    refuse(name, latitudes, np.abs(latitudes) > _POLE, rule, axes)


def _require_sphere(data: UncertainData) -> None:
    """On the sphere longitude wraps by itself, and nothing else does."""
    for name, period, wanted in zip(data.feature_names, data.periods, (0, 360), strict=False):
        if period and not math.isclose(period, wanted, rel_tol=1e-7):
            raise ValueError(
                f"column {name!r} has the period {period:g}, but metric='haversine' needs a "
                "latitude that does not wrap, and a longitude that wraps at 360 degrees"
            )


def measured(data: UncertainData, metric: object) -> tuple[UncertainData, str]:
    """The data and the metric's name as the core takes them, after checking that they suit."""
    if data._pdfs.kind == "distances":
        if _checks.choice("metric", metric, (*METRICS, GIVEN)) not in ("euclidean", GIVEN):
            raise ValueError(f"data holds its own distances, so metric={metric!r} does not apply")
        return data, GIVEN
    name = _checks.choice("metric", metric, METRICS)
    if name == "haversine":
        if any(data.units):
            data = data._in_units([unit and "deg" for unit in data.units], "metric='haversine'")
        _require_sphere(data)
        pdfs = data._pdfs
        locations = pdfs.values if isinstance(pdfs, Discrete) else pdfs.location
        axes = TABLE if len(locations) == len(data) else ("location", "column")
        _require_degrees("data", locations, data._schema.given_names, axes)
    return data, name


def core_scale(schema: Schema, metric: str) -> Floats:
    """What takes each column's values to the core's unit: degrees, on the sphere."""
    if metric != "haversine":
        return np.ones(1)
    return np.array([units.parsed(x).to("deg") if x else 1.0 for x in schema.column_units])


def within_periods(schema: Schema, places: Floats) -> Floats:
    return schema.periods.within(places) if schema.periods else places


def places(name: str, values: object, schema: Schema, metric: str) -> Floats:
    """Centers or candidate sites as the core takes them. Bare numbers are in the data's units."""
    array = measurements(name, arguments.places(schema, name, values), TABLE, copy=False)
    refuse(name, array, np.isnan(array), "must have no missing values", TABLE)
    array = within_periods(schema, array)
    if metric == "haversine":
        array = array * core_scale(schema, metric)
        names = schema.given_names or Schema.of(read(name, values)).given_names
        _require_degrees(name, array, names, TABLE)
    return array


def labels(given: object, data: UncertainData, centers: int) -> Ints:
    """Each object's center, in the data's order. Only one with nothing measured may have none."""
    ordered = arguments.in_row_order(data._schema, "labels", given)
    numbers = numbers_below("labels", ordered, centers, "center numbers", none=True)
    if len(numbers) != len(data):
        raise ValueError(f"labels has {len(numbers):,} entries, for {len(data):,} objects")
    lost = numbers < 0
    lost[lost] = ~np.isnan(data.mean[lost]).all(axis=1)
    rule = "may be -1 only where nothing was measured"
    refuse("labels", numbers.astype(np.float64), lost, rule, ["position"])
    return numbers


def numbers_below(
    name: str, values: object, limit: int, meaning: str, *, none: bool = False
) -> Ints:
    """A flat array of whole numbers from 0 up to `limit`, and -1 if there may be `none`."""
    array = as_floats(name, values, copy=False)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be a list of {meaning}, not of shape {array.shape}")
    valid = (array >= -none) & (array < limit) & (array == np.floor(array))
    refuse(name, array, ~valid, f"must hold {meaning} from 0 to {limit - 1}", ["position"])
    return array.astype(np.int64)


def per_object(name: str, given: object, data: UncertainData) -> Floats | None:
    """A weight or a demand for each object, in the data's order."""
    if given is None:
        return None
    values = as_floats(name, arguments.in_row_order(data._schema, name, given))
    if values.shape not in ((), (len(data),)):
        raise ValueError(f"{name} has the shape {values.shape}, for {len(data):,} objects")
    values = np.full(len(data), values)
    valid = np.isfinite(values) & (values >= 0)
    refuse(name, values, ~valid, "must be finite, and zero or more", ["row"])
    return values


def weights(sample_weight: object, data: UncertainData) -> Floats | None:
    values = per_object("sample_weight", sample_weight, data)
    if values is not None and not values.any():
        raise ValueError("sample_weight is zero for all objects; some weight must be above zero")
    return values


def starts(n_init: object) -> int:
    """The number of descents, or 0 to let the core choose."""
    if isinstance(n_init, str):
        if n_init != "auto":
            raise ValueError(f"n_init must be 'auto' or an integer, not {n_init!r}")
        return 0
    return _checks.integer("n_init", n_init, 1, 10**6)
