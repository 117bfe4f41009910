"""One cluster against the rest, in every pair of some columns."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from .. import _checks
from .._data import DataLike
from .._text import counted
from .._types import Floats, Ints
from . import _columns, _common, _marks
from ._clusters import Clusters, Labelled
from ._common import Columns, colours
from ._coordinates import Coordinate
from ._objects import AROUND_ONE, one_against_the_rest

_DEFAULT_COLUMNS, _MOST_COLUMNS = 5, 12
_TICKS = 4


def _framed(along: Coordinate, labels: Ints, zoom: bool) -> Coordinate:
    """A view of the cluster, and of the rest too if hardly any of that lies around it."""
    close = along.framed(labels if zoom else None, AROUND_ONE)
    rest = labels < 0
    if zoom and np.sum(close.in_view & rest) < min(rest.sum(), np.sum(~rest)) / 2:
        return along.framed(np.where(rest, 0, 1), 0)
    return close


def _bin_edges(along: Coordinate, bins: int) -> Floats:
    """Bins that hold equally many of the possible values, if those lie on a lattice."""
    low, high = along.view
    distinct = np.unique(_common.thinned(along.places[along.in_view], 5000))
    step = np.diff(distinct).min() if len(distinct) > 1 else 0
    if step < (high - low) / (10 * bins):
        return np.linspace(low, high, bins + 1)
    width = step * np.ceil((high - low) / bins / step)
    return np.arange(distinct[0] - step / 2, distinct[-1] + width, width)


def _draw_histograms(ax: Axes, along: Coordinate, labels: Ints, label: int) -> None:
    """Each has the same area within the view, as the rest may be a thousand times as many."""
    edges = _bin_edges(along, int(np.clip(2.5 * np.sqrt(np.count_nonzero(labels >= 0)), 15, 70)))
    for group in (-1, label):
        counts, _ = np.histogram(along.places[(labels == group) & (along.arrows == 0)], edges)
        heights, colour = counts / max(counts.sum(), 1), tuple(colours(group)[:3])
        ax.stairs(heights, edges, fill=True, facecolor=(*colour, 0.35), edgecolor=colour, lw=0.8)
    ax.set_yticks([])
    ax.spines[["left", "top", "right"]].set_visible(False)


def corner(
    result: Labelled,
    data: DataLike,
    label: int = 0,
    columns: Columns = None,
    *,
    zoom: bool = True,
    ellipses: float | Iterable[float] | None = (1, 2),
    error_bars: bool = False,
    max_objects: int = 5_000,
    figure: Figure | SubFigure | None = None,
) -> Figure | SubFigure:
    """One cluster against all other objects in every pair of columns. Returns the figure.

    The diagonal has histograms of the members and of the rest, with equal areas and without the
    values that are only limits.

    Parameters
    ----------
    result, data, label, zoom, ellipses, error_bars
        As for `cluster`.
    columns : list of up to 12 names or numbers, optional
        By default the relevant columns, or the five in which the cluster is tightest.
    max_objects : int
        The most that one panel shows.
    figure : matplotlib.figure.Figure or SubFigure, optional
        An empty one to draw on.
    """
    found, sigmas = Clusters.of(result, data), _marks.checked_sigmas(ellipses)
    label = found.number("label", label)
    columns = _columns.tightest(found, label, _DEFAULT_COLUMNS) if columns is None else columns
    numbers = found.data._schema.column_numbers("columns", columns)
    if (d := len(numbers)) > _MOST_COLUMNS:
        raise ValueError(f"columns must name at most {_MOST_COLUMNS} columns, not {d:,}")
    error_bars = _checks.flag("error_bars", error_bars)
    labels, degrees = one_against_the_rest(found, label)
    zoom = _checks.flag("zoom", zoom)
    coordinates = [_framed(Coordinate.of(found.data, j, labels), labels, zoom) for j in numbers]
    drawn = [x.jittered() for x in coordinates]
    drawn = [replace(x, title=textwrap.fill(x.title, 18)) for x in drawn]

    if figure is None:
        side = max(1.5 * d + 0.8, 4.5)
        figure = _common.new_figure((side, side))
    grid = figure.add_gridspec(d, d)
    for row, column in [(i, j) for i in range(d) for j in range(i + 1)]:
        ax = figure.add_subplot(grid[row, column])
        ax.locator_params(nbins=_TICKS)
        ax.tick_params(labelsize="small")
        ax.tick_params("x", labelrotation=45)
        x, y = plane = drawn[column], drawn[row]
        if row == column:
            _draw_histograms(ax, coordinates[column], labels, label)
        else:
            rows, _ = _marks.rows_to_draw(plane, labels, max_objects)
            _marks.draw_objects(
                ax, plane, rows, labels, error_bars=error_bars, degrees=degrees, panels=d
            )
            _marks.draw_ellipses(ax, plane, [numbers[column], numbers[row]], found, label, sigmas)
            y.apply(ax.yaxis, _TICKS)
        x.apply(ax.xaxis, _TICKS)
        ax.label_outer()
    figure.align_labels()
    members = int(np.count_nonzero(labels >= 0))
    figure.legend(
        [Line2D([], [], marker="o", ls="", color=tuple(colours(x))) for x in (label, -1)],
        [
            f"{found.noun} {label}: {counted(members, 'object')}",
            f"the other {len(labels) - members:,}",
        ],
        loc="upper right",
        frameon=False,
        handletextpad=0.2,
    )
    return figure
