"""Plots that show a whole result at once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._data import DataLike, UncertainData, units
from .._text import rounded
from .._types import Floats, Ints
from . import _common
from ._common import Labelled, colours, thinned

if TYPE_CHECKING:
    from .._centers.result import CenterResult
    from .._subspace.result import SubspaceCluster, SubspaceResult

_ONE_SIGMA = 0.6827
_DEFAULT_CLUSTERS = 10


def cluster_columns(
    result: SubspaceResult[SubspaceCluster], data: DataLike, *, ax: Axes | None = None
) -> Axes:
    """A grid of clusters by columns. Relevant cells are filled, the darker the tighter.

    Columns that are relevant to no cluster are left out if there are more than 30 in all.
    """
    clusters = _common.subspace_clusters(result)
    data = _common.clustered_data(result, data)
    spread = np.full((len(clusters), data.shape[1]), np.nan)
    for row, found in zip(spread, clusters, strict=True):
        relative = _common.relative_spread(data, found.objects)[found.dimensions]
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
    columns: Sequence[str | int] | None = None,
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
    data = _common.clustered_data(result, data)
    subspaces = getattr(result, "clusters", None)
    count = int(result.labels.max()) + 1 if subspaces is None else len(subspaces)
    if clusters is None:
        clusters = range(min(count, _DEFAULT_CLUSTERS))
    given = clusters if isinstance(clusters, Iterable) else [clusters]
    labels = [_common.cluster_number("clusters", label, count) for label in given]
    shown = data._schema.column_numbers(
        "columns", range(data.shape[1]) if columns is None else columns
    )
    low, _, high = _common.central_range(_draws(data, np.arange(len(data)), shown), 0.98)
    width = np.where(high > low, high - low, 1.0)

    ax = _common.axes(ax, (float(np.clip(2.5 + 0.7 * len(shown), 6.4, 14)), 4.8))
    x = np.arange(len(shown))
    ax.vlines(x, 0, 1, color="0.8", linewidth=0.8, zorder=0)
    for label in labels:
        rows = subspaces[label].objects if subspaces else np.flatnonzero(result.labels == label)
        if not len(rows):
            continue
        band = (_common.central_range(_draws(data, rows, shown), _ONE_SIGMA) - low) / width
        relevant = np.isin(shown, subspaces[label].dimensions if subspaces else shown)
        colour, known = tuple(colours(label)), ~np.isnan(band[1])
        bottom, middle, top = band[:, known]
        ax.fill_between(x[known], bottom, top, color=colour, alpha=0.16, linewidth=0)
        ax.plot(x[known], middle, "o-", color=colour, ms=5, markevery=relevant[known].tolist())
    for j in x[~np.isnan(low)] if len(shown) <= 20 else ():
        for height, end, side in ((-0.02, low[j], "top"), (1.02, high[j], "bottom")):
            ax.text(j, height, rounded(end, width[j] / 3, 2), ha="center", va=side, size="small")
    _common.name_columns(ax, [data.feature_names[j] for j in shown])
    ax.set(xlim=(-0.4, len(shown) - 0.6), ylim=(-0.09, 1.09), yticks=[])
    ax.spines[:].set_visible(False)
    if len(labels) < count:
        ax.set_title(f"{len(labels)} of {count} clusters", size="medium")
    _common.legend_of_clusters(ax, labels)
    return ax


def cost_curve(results: Iterable[CenterResult], *, ax: Axes | None = None) -> Axes:
    """The expected cost against the number of centers, from one result for each k.

    Where results are certified, the best possible cost lies in the shaded gap above the bound.
    """
    given = list(results) if isinstance(results, Iterable) else []
    if not given or not all(hasattr(result, "cost") for result in given):
        raise TypeError("results must be a list of results with centers, one for each k")
    points = sorted(((r.k, r.cost, r.lower_bound) for r in given), key=lambda p: p[0])
    k, cost, bound = np.array(points, dtype=np.float64).T
    ax = _common.axes(ax)
    colour = ax.plot(k, cost, marker="o", label="expected cost")[0].get_color()
    if not np.isnan(bound).all():
        ax.plot(
            k, bound, color="black", linestyle="--", linewidth=1, marker="_", label="lower bound"
        )
        ax.fill_between(k, bound, cost, color=colour, alpha=0.2, linewidth=0)
        ax.legend(frameon=False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="centers (k)", ylabel=units.titled("expected cost", given[0].cost_unit))
    return ax
