"""Plots that show a whole result at once."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from .._data import DataLike, UncertainData, units
from .._subspace.result import SubspaceCluster, SubspaceResult
from .._text import rounded
from .._types import Floats, Ints
from . import _columns, _common
from ._circle import Circle
from ._clusters import Clusters, Labelled
from ._common import Columns, colours, thinned

_ONE_SIGMA = 0.6827
_DEFAULT_CLUSTERS = 10


def cluster_columns(
    result: SubspaceResult[SubspaceCluster], data: DataLike, *, ax: Axes | None = None
) -> Axes:
    """A grid of clusters by columns. Relevant cells are filled, the darker the tighter.

    Columns that are relevant to no cluster are left out if there are more than 30 in all.
    """
    if not isinstance(result, SubspaceResult):
        raise TypeError(f"result must hold subspace clusters, not be a {type(result).__name__}")
    clusters, data = result.clusters, Clusters.of(result, data).data
    spread = np.full((len(clusters), data.shape[1]), np.nan)
    for row, found in zip(spread, clusters, strict=True):
        relative = _columns.relative_spread(data, found.objects)[found.dimensions]
        row[found.dimensions] = np.clip(np.nan_to_num(relative, nan=1), 0, 1)
    shown = np.flatnonzero(~np.isnan(spread).all(axis=0) | (data.shape[1] <= 30))
    width, height = np.clip([3.5 + 0.3 * len(shown), 2 + 0.25 * len(clusters)], [6, 3], 14)
    ax = _common.axes(ax, (width, height))
    _common.name_columns(ax, [data.feature_names[j] for j in shown])
    step = len(clusters) // 31 + 1
    rows = range(0, len(clusters), step)
    ax.set_yticks(rows, [f"{label} ({len(clusters[label]):,})" for label in rows])
    ax.set_ylabel("cluster (objects)")
    if not clusters:
        ax.text(0.5, 0.5, "no clusters", transform=ax.transAxes, ha="center", va="center")
        return ax
    cells = ax.pcolormesh(
        np.arange(len(shown) + 1) - 0.5,
        np.arange(len(clusters) + 1) - 0.5,
        spread[:, shown],
        cmap=colormaps["viridis"].with_extremes(bad="0.94"),
        vmin=0,
        vmax=1,
        edgecolors="white",
        linewidth=1 if max(len(shown), len(clusters)) <= 60 else 0,
    )
    ax.set_ylim(len(clusters) - 0.5, -0.5)
    ax.figure.colorbar(cells, ax=ax, label="spread, relative to all objects")
    return ax


def _draws(data: UncertainData, rows: Ints, columns: list[int]) -> Floats:
    """A couple of thousand draws from these objects' pdfs, a row each."""
    rows = thinned(rows, 2000)
    return data[rows].sample(2000 // len(rows), 0).reshape(-1, data.shape[1])[:, columns]


def parallel_coordinates(
    result: Labelled,
    data: DataLike,
    clusters: int | Iterable[int] | None = None,
    columns: Columns = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Each cluster as a line through its medians, in a band that holds 68% of its probability.

    The band covers both the members' scatter and their uncertainty. Dots mark relevant columns.
    Each column runs from the 1st to the 99th percentile of all objects.

    Parameters
    ----------
    result : the result of any algorithm
    data : the data that was clustered
    clusters : int or list of int, optional
        By default the first ten.
    columns : list of names or numbers, optional
        By default all.
    """
    found = Clusters.of(result, data)
    data, labels = found.data, found.picked(clusters, _DEFAULT_CLUSTERS)
    shown = data._schema.column_numbers(
        "columns", range(data.shape[1]) if columns is None else columns
    )
    everything = _draws(data, np.arange(len(data)), shown)
    circles = {
        place: (circle, circle.middle(data.mean[found.labels >= 0, j]))
        for place, j in enumerate(shown)
        if (circle := Circle.of_column(data, j))
    }

    def unwrapped(values: Floats) -> Floats:
        for place, (circle, middle) in circles.items():
            values[:, place] = circle.near(values[:, place], middle)
        return values

    low, _, high = _common.central_range(unwrapped(everything), 0.98)
    width = np.where(high > low, high - low, 1.0)

    ax = _common.axes(ax, (float(np.clip(2.5 + 0.7 * len(shown), 6.4, 14)), 4.8))
    x = np.arange(len(shown))
    ax.vlines(x, 0, 1, color="0.8", linewidth=0.8, zorder=0)
    for label in labels:
        rows = found.members(label)
        if not len(rows):
            continue
        own = unwrapped(_draws(data, rows, shown))
        band = (_common.central_range(own, _ONE_SIGMA) - low) / width
        relevant = np.isin(shown, found.relevant(label))
        colour, known = tuple(colours(label)), ~np.isnan(band[1])
        bottom, middle, top = band[:, known]
        ax.fill_between(x[known], bottom, top, color=colour, alpha=0.16, linewidth=0)
        ax.plot(x[known], middle, "o-", color=colour, ms=5, markevery=relevant[known].tolist())
    for j in x[~np.isnan(low)] if len(shown) <= 20 else ():
        for height, end, side in ((-0.02, low[j], "top"), (1.02, high[j], "bottom")):
            value = float(circles[j][0].wrapped(end)) if j in circles else end
            ax.text(j, height, rounded(value, width[j] / 3, 2), ha="center", va=side, size="small")
    _common.name_columns(ax, [units.titled(data.feature_names[j], data.units[j]) for j in shown])
    ax.set(xlim=(-0.4, len(shown) - 0.6), ylim=(-0.09, 1.09), yticks=[])
    ax.spines[:].set_visible(False)
    if len(labels) < found.count:
        ax.set_title(f"{len(labels)} of {found.count} {found.noun}s", size="medium")
    _common.legend_of_clusters(ax, labels, found.noun)
    return ax
