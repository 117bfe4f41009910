"""Checks of the arguments that the center methods share."""

from __future__ import annotations

import numpy as np

from .. import _checks
from .._data import UncertainData, arguments
from .._data.arrays import TABLE, as_floats, measurements, refuse
from .._data.pdfs import Discrete
from .._types import Floats, Ints

METRICS = ("euclidean", "manhattan", "chebyshev", "haversine")
# The metric of data that holds its own distances.
GIVEN = "given"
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
    refuse(name, latitudes, np.abs(latitudes) > 90, rule, axes)


def metric_for(data: UncertainData, metric: object) -> str:
    """The metric's name in the core, after checking that the data suits it."""
    pdfs = data._pdfs
    if pdfs.kind == "distances":
        if _checks.choice("metric", metric, (*METRICS, GIVEN)) not in ("euclidean", GIVEN):
            raise ValueError(f"data holds its own distances, so metric={metric!r} does not apply")
        return GIVEN
    name = _checks.choice("metric", metric, METRICS)
    if name == "haversine":
        locations = pdfs.values if isinstance(pdfs, Discrete) else pdfs.location
        axes = TABLE if len(locations) == len(data) else ("location", "column")
        _require_degrees("data", locations, data._schema.given_names, axes)
    return name


def places(name: str, values: object, data: UncertainData, metric: str) -> Floats:
    """Centers or candidate sites, as rows with the data's columns."""
    array = measurements(name, arguments.places(data._schema, name, values), TABLE, copy=False)
    refuse(name, array, np.isnan(array), "must have no missing values", TABLE)
    if metric == "haversine":
        _require_degrees(name, array, data._schema.given_names, TABLE)
    return array


def numbers_below(name: str, values: object, limit: int, meaning: str) -> Ints:
    """A flat array of whole numbers from 0 up to `limit`."""
    array = as_floats(name, values, copy=False)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must be a list of {meaning}, not of shape {array.shape}")
    valid = (array >= 0) & (array < limit) & (array == np.floor(array))
    refuse(name, array, ~valid, f"must hold {meaning} from 0 to {limit - 1}", ["position"])
    return array.astype(np.int64)


def placement(candidates: object, data: UncertainData, metric: str) -> tuple[str, Floats | None]:
    """Where centers may be, in the core's terms."""
    if isinstance(candidates, str):
        return _checks.choice("candidates", candidates, ["locations"]), None
    if candidates is None:
        return "locations" if metric == GIVEN else "anywhere", None
    if metric == GIVEN:
        raise ValueError("data holds distances, whose columns are the candidates; pass no others")
    return "candidates", places("candidates", candidates, data, metric)


def starts(n_init: object) -> int:
    """The number of descents, or 0 to let the core choose."""
    if isinstance(n_init, str):
        if n_init != "auto":
            raise ValueError(f"n_init must be 'auto' or an integer, not {n_init!r}")
        return 0
    return _checks.integer("n_init", n_init, 1, 10**6)
