"""Plots that show each object in a plane of two columns."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from .. import _checks
from .._data import DataLike
from .._mixture.gaussian import GaussianMixtureResult
from .._text import counted, listing
from .._types import Floats, Ints
from . import _columns, _common, _marks
from ._clusters import Clusters, Labelled
from ._common import Columns
from ._coordinates import Coordinate

# How much of the background is shown on each side, as a share of the clusters' extent.
_AROUND_ALL, AROUND_ONE = 0.2, 0.5
_MOST_ELLIPSES = 200


def finish(ax: Axes, plane: _marks.Plane, shown: int, of: int, noun: str) -> None:
    plane[0].apply(ax.xaxis)
    plane[1].apply(ax.yaxis)
    if shown < of:
        _common.note(ax, f"{shown:,} of {counted(of, noun)} shown")


def _plane(
    found: Clusters, columns: list[int], labels: Ints, zoom: bool, margin: float
) -> _marks.Plane:
    focus = labels if _checks.flag("zoom", zoom) else None
    has_tails = isinstance(found.result, GaussianMixtureResult)
    x, *y = (
        Coordinate.of(found.data, j, labels).framed(focus, margin, has_tails=has_tails).jittered()
        for j in columns
    )
    return x, y[0] if y else Coordinate.of_row_numbers(len(labels)).framed(None, 0)


def one_against_the_rest(found: Clusters, label: int) -> tuple[Ints, Floats]:
    """Every object's label, if this were the only cluster, and its degree in it."""
    degrees = np.zeros(len(found.labels))
    degrees[found.members(label)] = found.degrees(label)
    return found.only([label]), degrees


def scatter(
    result: Labelled,
    data: DataLike,
    columns: Columns = None,
    *,
    clusters: int | Iterable[int] | None = None,
    zoom: bool = True,
    ellipses: float | Iterable[float] | None = 2,
    error_bars: bool = True,
    max_objects: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """The clusters in two columns, in front of the objects that are in none.

    A note in the corner counts the objects that are shown, if that is not all of them.

    Parameters
    ----------
    result : the result of any algorithm
    data : the data that was clustered
    columns : pair of names or numbers, optional
        By default the two in which the clusters stand out best.
    clusters : int or list of int, optional
        The clusters to colour and zoom to; by default all.
    zoom : bool
        Whether the axes span only the clusters, without their outliers, or all objects.
    ellipses : number, list of numbers or None
        Contours of each cluster's true values, at so many standard deviations. For
        `gaussian_mixture`, and for `subspace_clustering` where both columns are relevant.
    error_bars : bool
        One sigma on each side, or up to the bounds. A crowded background has none.
    max_objects : int
        Beyond this many, the largest groups are thinned to a fixed random sample.
    ax : matplotlib.axes.Axes, optional
        By default a new figure's.
    """
    found, sigmas = Clusters.of(result, data), _marks.checked_sigmas(ellipses)
    picked = found.picked(clusters, _MOST_ELLIPSES)
    labels = found.labels if clusters is None else found.only(picked)
    if columns is None:
        on_a_map = getattr(result, "metric", None) == "haversine"
        columns = [1, 0] if on_a_map else _columns.most_telling(found.data, labels)
    numbers = _columns.plane(found.data, columns)
    margin = _AROUND_ALL if (labels < 0).any() else 0
    plane = _plane(found, numbers, labels, zoom, margin)
    rows, shown = _marks.rows_to_draw(plane, labels, max_objects)

    ax = _common.axes(ax)
    _marks.draw_objects(ax, plane, rows, labels, error_bars=_checks.flag("error_bars", error_bars))
    for label in picked:
        _marks.draw_ellipses(ax, plane, numbers, found, label, sigmas)
    finish(ax, plane, shown, len(labels), "object")
    present = np.flatnonzero(np.bincount(labels[rows] + 1)) - 1
    rest = "none" if clusters is None else "rest"
    _common.legend_of_clusters(ax, present.tolist(), found.noun, rest)
    return ax


def cluster(
    result: Labelled,
    data: DataLike,
    label: int = 0,
    columns: Columns = None,
    *,
    zoom: bool = True,
    ellipses: float | Iterable[float] | None = (1, 2),
    error_bars: bool = True,
    max_objects: int = 10_000,
    ax: Axes | None = None,
) -> Axes:
    """A close view of one cluster. Members are paler the lower their degree; the rest is grey.

    Parameters
    ----------
    result, data, zoom, ellipses, error_bars, max_objects, ax
        As for `scatter`.
    label : int
        The cluster's number.
    columns : pair of names or numbers, optional
        By default the two relevant columns in which the cluster is tightest.
    """
    found, sigmas = Clusters.of(result, data), _marks.checked_sigmas(ellipses)
    label = found.number("label", label)
    columns = _columns.tightest(found, label, 2) if columns is None else columns
    numbers = _columns.plane(found.data, columns)
    labels, degrees = one_against_the_rest(found, label)
    plane = _plane(found, numbers, labels, zoom, AROUND_ONE)
    rows, _ = _marks.rows_to_draw(plane, labels, max_objects)

    ax = _common.axes(ax)
    error_bars = _checks.flag("error_bars", error_bars)
    _marks.draw_objects(ax, plane, rows, labels, error_bars=error_bars, degrees=degrees)
    _marks.draw_ellipses(ax, plane, numbers, found, label, sigmas)
    is_member = labels >= 0
    shown = (is_member & plane[0].in_view & plane[1].in_view)[rows].sum()
    finish(ax, plane, int(shown), int(is_member.sum()), "member")
    title = f"{found.noun} {label}: {counted(int(is_member.sum()), 'object')}"
    if hasattr(result, "clusters"):
        title += f" in {listing(result.clusters[label].columns, 4)}"
    ax.set_title(textwrap.fill(title, 56), parse_math=False, size="medium")
    return ax
