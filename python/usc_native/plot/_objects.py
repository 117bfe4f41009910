"""Plots that show each object in a plane of two columns."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from .. import _checks
from .._centers import arguments
from .._data import DataLike, UncertainData, as_data, units
from .._data.arguments import in_row_order
from .._data.matching import is_default, row_labels, row_order
from .._data.pdfs import Continuous, Discrete
from .._text import counted, listing
from .._types import Floats, Ints
from . import _common
from ._common import Labelled, colours, thinned

if TYPE_CHECKING:
    from .._centers.result import CenterResult
    from .._subspace.result import SubspaceCluster, SubspaceResult

Columns = Sequence[str | int] | None


def _plane(data: UncertainData, columns: Columns, preferred: Sequence[int]) -> list[int]:
    """The numbers of the x and the y column. With x alone, y is the row number."""
    if columns is None:
        return list(dict.fromkeys([*preferred, *range(data.shape[1])]))[:2]
    plane = data._schema.column_numbers("columns", columns)
    if len(plane) > 2:
        raise ValueError(f"columns must name an x and a y column, not {len(plane)} columns")
    return plane


def _tightest(data: UncertainData, members: Ints, columns: Ints) -> list[int]:
    """The columns in order of how well they would show these members."""
    spread = _common.relative_spread(data, members)[columns]
    sparse = np.isnan(data.mean[np.ix_(thinned(members, 5000), columns)]).mean(axis=0) > 0.5
    return [int(j) for j in columns[np.lexsort([spread, sparse])]]


def _most_telling(data: UncertainData, labels: Ints) -> list[int]:
    """The two columns in which the clusters' mean ranks differ most."""
    rows = thinned(np.flatnonzero(labels >= 0), 5000)
    explained = []
    for column in data.mean[rows].T:
        known = ~np.isnan(column)
        ordered, own = np.sort(column[known]), labels[rows][known]
        ranks = sum(np.searchsorted(ordered, column[known], side) for side in ("left", "right"))
        sums = np.bincount(own, ranks / max(len(own), 1) - 1)
        explained.append(np.sum(sums**2 / np.maximum(np.bincount(own), 1)))
    return sorted(np.argsort(np.negative(explained), kind="stable")[:2].tolist())


def _preferred(data: UncertainData, result: Labelled) -> list[int]:
    on_a_map = getattr(result, "metric", None) == "haversine"
    return [1, 0] if on_a_map else _most_telling(data, result.labels)


def _error_bars(data: UncertainData, rows: Ints, plane: list[int]) -> list[Floats]:
    """The places of these objects, and the lengths of their bars below and above."""
    pdfs = data._pdfs
    parts = (data.mean, data.std, data.std)
    if isinstance(pdfs, Continuous):
        parts = (pdfs.location, pdfs.below, pdfs.below if pdfs.above is None else pdfs.above)
    bars = [part[rows[:, None], plane] for part in parts]
    if len(plane) == 1:
        heights = (rows, 0 * rows, 0 * rows)
        bars = [np.column_stack(pair) for pair in zip(bars, heights, strict=True)]
    return bars


def _draw_points(ax: Axes, places: Floats, colour: Floats, crowd: int, zorder: int = 2) -> None:
    size = float(np.clip(6000 / max(crowd, 1), 4, 24))
    x, y = places.T
    ax.scatter(x, y, s=size, c=colour, linewidths=0, zorder=zorder, rasterized=crowd > 2000)


def _draw_objects(
    ax: Axes, data: UncertainData, rows: Ints, plane: list[int], colour: Floats
) -> Floats:
    """Draw points with error bars, and return the places of those that have both values."""
    places, below, above = _error_bars(data, rows, plane)
    known = ~np.isnan(places).any(axis=1)
    places, below, above, colour = places[known], below[known], above[known], colour[known]
    faint = colour * [1, 1, 1, np.clip(6 / np.sqrt(len(places) + 1), 0.15, 0.6)]
    for axis, direction in enumerate(np.eye(2)):
        ends = np.stack([places - below * direction, places + above * direction], axis=1)
        uncertain = below[:, axis] + above[:, axis] > 0
        bars = LineCollection(list(ends[uncertain]), colors=faint[uncertain], linewidths=0.8)
        bars.set(zorder=1.5, rasterized=len(places) > 2000)
        # One huge error must not squeeze all the points into a corner.
        ax.add_collection(bars, autolim=False)
    _draw_points(ax, places, colour, len(places))
    return places


def _label(ax: Axes, data: UncertainData, plane: list[int], shown: int, of: int, noun: str) -> None:
    scale = ", standardized" if data._schema.standardized else ""
    names = [units.titled(data.feature_names[j], data.units[j]) + scale for j in plane]
    ax.set_xlabel(names[0], parse_math=False)
    ax.set_ylabel(names[1] if len(names) > 1 else "row", parse_math=False)
    if shown < of:
        note = f"{shown:,} of {counted(of, noun)} shown"
        paper = {"facecolor": ax.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1}
        ax.text(
            0.99,
            0.01,
            note,
            transform=ax.transAxes,
            ha="right",
            va="bottom",
            size="small",
            bbox=paper,
        )


def _draw_labelled(
    ax: Axes, data: UncertainData, labels: Ints, plane: list[int], max_objects: int
) -> None:
    rows = thinned(np.arange(len(data)), _checks.integer("max_objects", max_objects, 1))
    rows = rows[np.argsort(labels[rows] >= 0, kind="stable")]
    shown = _draw_objects(ax, data, rows, plane, colours(labels[rows]))
    _label(ax, data, plane, len(shown), len(data), "object")


def scatter(
    result: Labelled,
    data: DataLike,
    columns: Columns = None,
    *,
    max_objects: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """All objects in two columns, with error bars, coloured by label.

    Parameters
    ----------
    result : the result of any algorithm
    data : the data that was clustered
    columns : pair of names or numbers, optional
        By default the two that tell the clusters apart best.
    max_objects : int
        Beyond this many, a fixed random sample is drawn.
    """
    data = _common.clustered_data(result, data)
    plane = _plane(data, columns, _preferred(data, result))
    ax = _common.axes(ax)
    _draw_labelled(ax, data, result.labels, plane, max_objects)
    _common.legend_of_clusters(ax, np.unique(result.labels).tolist())
    return ax


def cluster(
    result: SubspaceResult[SubspaceCluster],
    data: DataLike,
    label: int = 0,
    columns: Columns = None,
    *,
    max_objects: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """A close view of one cluster in its own subspace, with error bars.

    Members are paler the lower their degree, and other objects are grey.

    Parameters
    ----------
    result, data, max_objects
        As for `scatter`.
    label : int
        The cluster's number.
    columns : pair of names or numbers, optional
        By default the two relevant columns in which the cluster is tightest.
    """
    clusters = _common.subspace_clusters(result)
    found = clusters[_common.cluster_number("label", label, len(clusters))]
    data = _common.clustered_data(result, data)
    limit = _checks.integer("max_objects", max_objects, 1)
    plane = _plane(data, columns, _tightest(data, found.objects, found.dimensions))
    ax = _common.axes(ax)

    others = thinned(np.delete(np.arange(len(data)), found.objects), limit)
    members = thinned(np.arange(len(found)), limit)
    backdrop = _error_bars(data, others, plane)[0]
    _draw_points(
        ax,
        backdrop,
        colours(np.array([-1])),
        max(4 * len(members), len(others) // 4, 600),
        zorder=1,
    )
    colour = np.tile(colours(label), (len(members), 1))
    colour[:, 3] = 0.2 + 0.8 * np.clip(found.degrees[members], 0, 1)
    places = _draw_objects(ax, data, found.objects[members], plane, colour)
    for limits, (low, _, high) in zip(
        ("xlim", "ylim"), _common.central_range(places, 0.98).T, strict=True
    ):
        if high > low:
            ax.set(**{limits: (low - 0.6 * (high - low), high + 0.6 * (high - low))})
    _label(ax, data, plane, len(places), len(found), "member")
    title = f"cluster {label}: {counted(len(found), 'object')} in {listing(found.columns, 4)}"
    ax.set_title(textwrap.fill(title, 64), parse_math=False, size="medium")
    return ax


def _unwrapped(longitudes: Floats, reference: Floats) -> Floats:
    """Longitudes on a map that is cut in the widest gap of `reference`."""
    known = np.sort((reference[~np.isnan(reference)] + 180) % 360 - 180)
    if not len(known):
        return longitudes
    gaps = np.diff(known, prepend=known[-1] - 360)
    west = known[np.argmax(gaps)] - gaps.max() / 2
    return np.asarray((longitudes - west) % 360 + west)


# In square points.
_HEAVIEST_AREA = 120


def _with_coordinates(
    result: CenterResult, data: DataLike, sites: ArrayLike | None
) -> tuple[CenterResult, UncertainData]:
    """A result from a table of distances, as if it had been found among these places."""
    if (result.metric == arguments.GIVEN) != (sites is not None):
        raise ValueError("sites gives the candidates' coordinates, for a result from distances")
    if sites is not None:
        data = in_row_order(result._schema, "data", data, "the distances")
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
    return result, _common.clustered_data(result, data)


def centers(
    result: CenterResult,
    data: DataLike,
    columns: Columns = None,
    *,
    sites: ArrayLike | None = None,
    max_objects: int = 30_000,
    ax: Axes | None = None,
) -> Axes:
    """Numbered centers among their objects, which are drawn as their samples if they have any.

    A point's area follows its weight, and candidates that were not chosen are hollow squares. Under
    great-circle distance longitude runs across. For a result from ``from_distances``, `data` holds
    the objects' coordinates and `sites` those of the candidates, in the order of the columns. The
    other parameters are those of `scatter`.
    """
    if not hasattr(result, "centers"):
        raise TypeError(f"result must hold centers, not be a {type(result).__name__}")
    result, data = _with_coordinates(result, data, sites)
    on_a_map = result.metric == "haversine"
    plane = _plane(data, columns, _preferred(data, result))
    spots = np.asarray(result.centers, dtype=np.float64)
    if result._candidates is not None and result.center_indices is not None:
        chosen = result.center_indices[result.center_indices >= 0]
        spots = np.vstack([spots, np.delete(result._candidates, chosen, axis=0)])
    spots = spots * arguments.core_scale(result._schema, result.metric)
    data, _ = arguments.measured(data, result.metric)
    ax = _common.axes(ax)

    pdfs, labels = data._pdfs, result.labels
    if isinstance(pdfs, Discrete) and len(plane) == 2:
        atoms = thinned(np.arange(len(pdfs.values)), _checks.integer("max_objects", max_objects, 1))
        places = pdfs.values[atoms]
        if on_a_map:
            spots[:, 1], places[:, 1] = (_unwrapped(x[:, 1], places[:, 1]) for x in (spots, places))
        known = ~np.isnan(places[:, plane]).any(axis=1)
        owners = np.searchsorted(pdfs.offsets, atoms[known], side="right") - 1
        colour = colours(labels[owners])
        colour[:, 3] = 0.8 if pdfs.precise else 0.45
        if result._weights is None:
            _draw_points(ax, places[known][:, plane], colour, len(colour))
        else:
            areas = _HEAVIEST_AREA * result._weights[owners] / result._weights.max()
            ax.scatter(
                places[known, plane[0]], places[known, plane[1]], s=areas, c=colour, linewidths=0
            )
        _label(
            ax, data, plane, len(colour), len(pdfs.values), "object" if pdfs.precise else "sample"
        )
    else:
        _draw_labelled(ax, data, labels, plane, max_objects)
        if on_a_map:
            # The data's longitudes may run from 0 to 360.
            west = (np.nanmin(data.mean[:, 1]) + np.nanmax(data.mean[:, 1])) / 2 - 180
            spots[:, 1] = (spots[:, 1] - west) % 360 + west

    x = spots[:, plane[0]]
    y = spots[:, plane[1]] if len(plane) == 2 else np.full(len(x), len(data) / 2)
    k = len(result.centers)
    if len(x) > k:
        ax.scatter(x[k:], y[k:], s=30, marker="s", facecolors="none", edgecolors="0.3", zorder=2)
    x, y = x[:k], y[:k]
    ax.scatter(x, y, s=130, c=colours(np.arange(len(x))), marker="X", edgecolors="black", zorder=3)
    halo: list[Any] = [withStroke(linewidth=3, foreground="white")]
    for label in range(len(x) if len(x) <= 50 else 0):
        place = (x[label], y[label])
        name = result.center_names[label] if result.center_names else None
        text = str(label if name is None else name)
        ax.annotate(
            text, place, (7, 7), textcoords="offset points", path_effects=halo, parse_math=False
        )
    return ax
