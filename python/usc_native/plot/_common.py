"""Arguments, colours and labels that all the plots share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from .. import _checks
from .._data import DataLike, UncertainData, as_data
from .._subspace.result import SubspaceCluster, SubspaceResult
from .._types import Floats, Ints

_PAIRS = colormaps["tab20"](np.arange(20))
# Strong colours first. Grey is left for the objects in no cluster, and comes last.
_PALETTE = np.delete(np.concatenate([_PAIRS[::2], _PAIRS[1::2]]), [7, 17], axis=0)
_COLOURS = np.concatenate([_PALETTE, to_rgba_array("0.75")])


class Labelled(Protocol):
    @property
    def labels(self) -> Ints: ...


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def colours(labels: Ints | int) -> Floats:
    return np.array(_COLOURS[np.where(np.less(labels, 0), -1, np.mod(labels, len(_PALETTE)))])


def clustered_data(result: Labelled, data: DataLike) -> UncertainData:
    """The data, after checking that the result is about it."""
    if not hasattr(result, "labels"):
        raise TypeError(f"result must be what an algorithm returned, not {type(result).__name__}")
    checked = as_data(data, fitted=getattr(result, "_schema", None))
    if len(checked) != len(result.labels):
        raise ValueError(
            f"data has {len(checked):,} objects, but the result has {len(result.labels):,}; "
            "pass the data that was clustered"
        )
    return checked


def subspace_clusters(result: object) -> tuple[SubspaceCluster, ...]:
    if not isinstance(result, SubspaceResult):
        raise TypeError(f"result must hold subspace clusters, not be a {type(result).__name__}")
    return result.clusters


def cluster_number(name: str, label: object, count: int) -> int:
    if count == 0:
        raise ValueError("the result has no clusters")
    return _checks.integer(name, label, 0, count - 1)


def thinned(rows: NDArray[Any], limit: int) -> NDArray[Any]:
    """At most `limit` of the rows, the same ones every time."""
    if len(rows) <= limit:
        return rows
    # Every so-manieth row would keep step with a table whose groups alternate.
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), limit, replace=False))]


def central_range(values: Floats, share: float) -> Floats:
    """The lower end, the median and the upper end of each column; NaN where it is empty."""
    ends = np.full((3, values.shape[1]), np.nan)
    for j, column in enumerate(values.T):
        if len(known := column[~np.isnan(column)]):
            ends[:, j] = np.quantile(known, [0.5 - share / 2, 0.5, 0.5 + share / 2])
    return ends


def relative_spread(data: UncertainData, members: Ints) -> Floats:
    """How widely the members scatter in each column, as a share of how all objects do."""
    own, overall = (
        central_range(data.mean[thinned(rows, 5000)], 0.9)
        for rows in (members, np.arange(len(data)))
    )
    width = overall[2] - overall[0]
    return np.asarray((own[2] - own[0]) / np.where(width > 0, width, np.nan))


def name_columns(ax: Axes, names: list[str]) -> None:
    """Put the names along the x axis: some of them, if all would not be legible."""
    step = -(-len(names) // 60) or 1
    slanted = len(names) * max(map(len, names), default=0) > 50
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(
        range(0, len(names), step), names[::step], parse_math=False, **(slant if slanted else {})
    )


def legend_of_clusters(ax: Axes, labels: Iterable[int]) -> None:
    """A key beside the axes, unless colours repeat."""
    shown = sorted(labels, key=lambda label: (label < 0, label))
    if 0 < sum(label >= 0 for label in shown) <= len(_PALETTE):
        ax.legend(
            [Line2D([], [], marker="o", ls="", color=tuple(colours(label))) for label in shown],
            [str(label) if label >= 0 else "none" for label in shown],
            title="cluster",
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            labelspacing=0.3,
            handletextpad=0.2,
        )
