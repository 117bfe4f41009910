"""Figures, colours, samples and labels that all the plots share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .._types import Floats, Ints

_PAIRS = colormaps["tab20"](np.arange(20))
# Strong colours first. Grey is left for the objects in no cluster, and comes last.
_PALETTE = np.delete(np.concatenate([_PAIRS[::2], _PAIRS[1::2]]), [7, 17], axis=0)
_COLOURS = np.concatenate([_PALETTE, to_rgba_array("0.6")])

Columns = Sequence[str | int] | None


def new_figure(size: tuple[float, float] | None = None) -> Figure:
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return new_figure(size).add_subplot() if ax is None else ax


def colours(labels: Ints | int) -> Floats:
    return np.array(_COLOURS[np.where(np.less(labels, 0), -1, np.mod(labels, len(_PALETTE)))])


def thinned(rows: NDArray[Any], limit: int) -> NDArray[Any]:
    """At most `limit` of the rows, the same ones every time."""
    if len(rows) <= limit:
        return rows
    # Every so-manieth row would keep step with a table whose groups alternate.
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), limit, replace=False))]


def evenly_thinned(rows: Ints, labels: Ints, limit: int) -> Ints:
    """As `thinned`, but the largest groups give way first, so that small ones stay whole."""
    if len(rows) <= limit:
        return rows
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    sizes = np.bincount(labels[rows] + 1)
    place_in_group = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.sort(rows[np.argsort(place_in_group, kind="stable")[:limit]])


def central_range(values: Floats, share: float) -> Floats:
    """The lower end, the median and the upper end of each column; NaN where it is empty."""
    ends = np.full((3, values.shape[1]), np.nan)
    for j, column in enumerate(values.T):
        if len(known := column[~np.isnan(column)]):
            ends[:, j] = np.quantile(known, [0.5 - share / 2, 0.5, 0.5 + share / 2])
    return ends


def name_columns(ax: Axes, names: list[str]) -> None:
    """Put the names along the x axis: some of them, if all would not be legible."""
    step = -(-len(names) // 60) or 1
    slanted = len(names) * max(map(len, names), default=0) > 50
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        range(0, len(names), step), names[::step], parse_math=False, **(slant if slanted else {})
    )


def note(ax: Axes, text: str) -> None:
    paper = {"facecolor": ax.get_facecolor(), "alpha": 0.8, "linewidth": 0, "pad": 1}
    place: dict[str, Any] = {"transform": ax.transAxes, "ha": "right", "va": "bottom"}
    ax.text(0.99, 0.01, text, size="x-small", bbox=paper, zorder=5, **place)


def legend_of_clusters(ax: Axes, labels: Iterable[int], noun: str, rest: str = "none") -> None:
    """A key beside the axes, unless colours repeat."""
    shown = sorted(labels, key=lambda label: (label < 0, label))
    if 0 < sum(label >= 0 for label in shown) <= len(_PALETTE):
        ax.legend(
            [Line2D([], [], marker="o", ls="", color=tuple(colours(label))) for label in shown],
            [str(label) if label >= 0 else rest for label in shown],
            title=noun,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            labelspacing=0.3,
            handletextpad=0.2,
        )
