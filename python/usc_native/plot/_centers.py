"""A map of centers among their objects."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import _checks
from .._centers import arguments
from .._data import DataLike, UncertainData, as_data
from .._data.arguments import in_row_order
from .._data.matching import is_default, row_labels, row_order
from .._data.pdfs import Discrete
from .._types import Floats, Ints
from . import _columns, _common, _marks
from ._clusters import Clusters
from ._common import Columns, colours
from ._coordinates import Coordinate
from ._objects import finish

if TYPE_CHECKING:
    from .._centers.result import CenterResult

# In square points.
_HEAVIEST_AREA = 120
_MOST_NAMES = 50


def _with_coordinates(
    result: CenterResult, data: DataLike, sites: ArrayLike | None
) -> tuple[CenterResult, UncertainData]:
    """A result from a table of distances, as if it had been found among these places."""
    if (result.metric == arguments.GIVEN) != (sites is not None):
        raise ValueError("sites gives the candidates' coordinates, for a result from distances")
    if sites is not None:
        data = in_row_order(result._schema.with_row_labels(), "data", data, "the distances")
        schema = as_data(data)._schema
        places = arguments.places("sites", sites, schema, "euclidean")
        if len(places) != result._schema.n_features:
            raise ValueError(
                f"sites has {len(places):,} rows, for {result._schema.n_features:,} candidates"
            )
        if (
            (names := result._schema.site_names)
            and (labels := row_labels(sites)) is not None
            and not is_default(labels)
        ):
            order = row_order("sites", labels, "the distances", type(labels)(names))
            places = places if order is None else places[order]
        result = replace(
            result,
            centers=places[result.center_indices],
            metric="euclidean",
            _schema=schema,
            _candidates=places,
        )
    return result, Clusters.of(result, data).data


def _centers_and_unused_sites(result: CenterResult) -> Floats:
    spots = np.asarray(result.centers, dtype=np.float64)
    if result._candidates is not None and result.center_indices is not None:
        chosen = result.center_indices[result.center_indices >= 0]
        spots = np.vstack([spots, np.delete(result._candidates, chosen, axis=0)])
    return np.asarray(spots * arguments.core_scale(result._schema, result.metric))


def _samples_and_owners(data: UncertainData) -> tuple[UncertainData, Ints]:
    """Each sample as an object of its own, if there are any."""
    pdfs, rows = data._pdfs, np.arange(len(data))
    if not isinstance(pdfs, Discrete) or pdfs.precise or data.shape[1] == 1:
        return data, rows
    schema = replace(data._schema, given_ids=None, index=None)
    return data._of(Discrete.points(pdfs.values), schema), np.repeat(rows, np.diff(pdfs.offsets))


def _among_members(along: Coordinate, spots: Floats, labels: Ints, k: int) -> Floats:
    """Each center in the turn of its members, and the other sites in that of the whole map."""
    if along.circle is None:
        return spots
    known = ~np.isnan(along.places) & (labels >= 0)
    near = np.full(len(spots), along.places[known].mean() if known.any() else 0.0)
    sizes = np.bincount(labels[known], minlength=k)
    sums = np.bincount(labels[known], along.places[known], minlength=k)
    np.divide(sums, sizes, out=near[:k], where=sizes > 0)
    return along.circle.near(spots, near)


def _draw_centers(ax: Axes, result: CenterResult, x: Floats, y: Floats) -> None:
    k = len(result.centers)
    if len(x) > k:
        ax.scatter(x[k:], y[k:], s=30, marker="s", facecolors="none", edgecolors="0.4", zorder=2)
    area = np.clip(6000 / k, 20, 130)
    ax.scatter(x[:k], y[:k], area, colours(np.arange(k)), marker="X", edgecolors="black", zorder=3)
    for label in range(k if k <= _MOST_NAMES else 0):
        name = result.center_names[label] if result.center_names else None
        ax.annotate(
            str(label if name is None else name),
            (x[label], y[label]),
            (7, 7),
            textcoords="offset points",
            path_effects=_marks.halo(ax, 3),
            parse_math=False,
        )


def centers(
    result: CenterResult,
    data: DataLike,
    columns: Columns = None,
    *,
    sites: ArrayLike | None = None,
    zoom: bool | None = None,
    max_objects: int = 30_000,
    ax: Axes | None = None,
) -> Axes:
    """Numbered centers among their objects, which are drawn as their samples if they have any.

    A point's area follows its weight, and candidates that were not chosen are hollow squares. Under
    great-circle distance longitude runs across, and the map is cut where it is empty.

    Parameters
    ----------
    result, data, columns, max_objects, ax
        As for `scatter`.
    sites : (candidates, d) array or frame, optional
        For a result from ``from_distances``: the candidates' coordinates, in the order of the
        columns. `data` then holds those of the objects.
    zoom : bool, optional
        Whether outliers are out of view. By default, except for k-center: they set its cost.
    """
    if not hasattr(result, "centers"):
        raise TypeError(f"result must hold centers, not be a {type(result).__name__}")
    result, data = _with_coordinates(result, data, sites)
    zoom = result.objective != "center" if zoom is None else _checks.flag("zoom", zoom)
    on_a_map = result.metric == "haversine"
    if columns is None:
        columns = [1, 0] if on_a_map else _columns.most_telling(data, result.labels)
    numbers = _columns.plane(data, columns)
    points, owners = _samples_and_owners(arguments.measured(data, result.metric)[0])
    labels, spots = result.labels[owners], _centers_and_unused_sites(result)

    coordinates, places = [], []
    for j in numbers:
        along = Coordinate.of(points, j, labels, longitude=on_a_map and j == 1)
        places.append(_among_members(along, spots[:, j], labels, len(result.centers)))
        coordinates.append(along.framed(labels if zoom else None, 0, also=places[-1]))
    if len(numbers) == 1:
        coordinates.append(Coordinate.of_row_numbers(len(points)).framed(None, 0))
        places.append(np.full(len(spots), len(points) / 2))
    plane = coordinates[0], coordinates[1]
    rows, shown = _marks.rows_to_draw(plane, labels, max_objects)

    ax = _common.axes(ax)
    weights, sampled = result._weights, len(points) > len(data)
    _marks.draw_objects(
        ax,
        plane,
        rows,
        labels,
        error_bars=True,
        degrees=np.full(len(points), 0.3 if sampled else 0.75),
        areas=None if weights is None else _HEAVIEST_AREA * weights[owners] / weights.max(),
    )
    _draw_centers(ax, result, *places)
    finish(ax, plane, shown, len(points), "sample" if sampled else "object")
    return ax
