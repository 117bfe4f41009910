"""What is high and what is low in each cluster."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from numpy.typing import ArrayLike

from .._data import DataLike, UncertainData, units
from .._mixture.options import checked_weights
from .._text import rounded
from .._types import Floats, Ints
from . import _common
from ._circle import Circle
from ._clusters import Clusters, Labelled
from ._common import Columns

_DEFAULT_CLUSTERS, _DEFAULT_COLUMNS = 16, 30
# ColorBrewer's red and blue, which stay apart for the colour-blind.
_HIGH, _LOW = "#d6604d", "#4393c3"
_MINUS = "\N{MINUS SIGN}"
# In widths of a cluster's panel.
_LONGEST_BAR = 0.46
_PALE = 0.35
# The share of a figure that axes have before the layout is done.
_WITHIN_MARGINS = 0.775


def _mean(values: Floats, weights: Floats, circle: Circle | None = None) -> float:
    known = ~np.isnan(values)
    values, weights = values[known], weights[known]
    if not weights.any():
        return np.nan
    if circle is not None:
        values = circle.near(values, circle.middle(values))
    return float(values @ (weights / weights.sum()))


def _column_profile(
    data: UncertainData, column: int, weights: Floats, members: list[Ints], centers: Floats
) -> tuple[Floats, Floats, float]:
    """The means of all objects and of each cluster, the clusters' offsets, and the overall spread.

    A cluster's mean is its fitted center, if it has one in this column.
    """
    values, circle = np.array(data.mean[:, column]), Circle.of_column(data, column)
    overall = _mean(values, weights, circle)
    means = np.array([overall, *centers])
    for place in np.flatnonzero(np.isnan(centers)):
        means[place + 1] = _mean(values[members[place]], weights[members[place]], circle)
    if circle is not None:
        values, means = circle.near(values, overall), circle.near(means, overall)
    # Squares of huge or tiny values would leave the range of floats.
    scale = np.fmax.reduce(np.abs(values - overall), initial=0.0) or 1.0
    spread = scale * np.sqrt(_mean(((values - overall) / scale) ** 2, weights))
    offsets = (means[1:] - overall) / (spread or np.inf)
    return means if circle is None else circle.wrapped(means), offsets, spread


def _in_user_units(data: UncertainData, column: int, means: Floats, spread: float) -> list[str]:
    """The column's title, and then its means as text."""
    schema = data._schema
    shift, factor = (x[column] for x in schema.standardized) if schema.standardized else (0, 1)
    title = units.titled(
        data.feature_names[column], (schema.units and schema.units[column]) or None
    )
    texts = [_as_text(shift + factor * x, factor * spread).replace("-", _MINUS) for x in means]
    return [title, *texts]


def _as_text(value: float, spread: float) -> str:
    """To a hundredth or so of the spread, with the same decimals along a row."""
    if np.isnan(value):
        return ""
    if not 1e-4 < spread < 1e7 or abs(value) > 1e9:
        return rounded(value, spread, 2)
    return f"{value:z,.{max(0, 1 - int(np.floor(np.log10(spread / 3))))}f}"


def _table_width(texts: list[list[str]]) -> float:
    """In inches, without the names."""
    letters = max(len(text) for row in texts for text in row[1:])
    return (len(texts[0]) - 1) * max(1.0, 0.16 * letters + 0.25)


def _draw_table(
    ax: Axes, titles: list[str], texts: list[list[str]], bars: Floats, shades: Floats
) -> None:
    """A row of `texts` is a name and a number for each title. All but the first have bars."""
    rows, k = bars.shape
    longest = max(1.3, np.abs(bars).max(initial=0))
    # On narrow axes the numbers shrink, so that they do not run into each other.
    room = ax.bbox.width / ax.figure.dpi / _table_width(texts)
    size = FontProperties(size="small").get_size_in_points() * min(1.0, room / _WITHIN_MARGINS)
    style: dict[str, Any] = {"va": "center", "size": size}
    for row, (_, overall, *means) in enumerate(texts):
        if row % 2 == 0:
            ax.axhspan(row - 0.5, row + 0.5, color="0.5", alpha=0.08, linewidth=0)
        ax.text(0, row, overall, ha="center", **style)
        for place, (text, bar) in enumerate(zip(means, bars[row], strict=True), 1):
            x, side = (place - 0.04, "right") if bar > 0 else (place + 0.04, "left")
            ax.text(x, row, text, ha=side, **style)
    for place, (own, shade) in enumerate(zip(bars.T, shades.T, strict=True), 1):
        looks = [(_HIGH if x > 0 else _LOW, alpha) for x, alpha in zip(own, shade, strict=True)]
        ax.barh(range(rows), own * _LONGEST_BAR / longest, 0.7, place, color=looks)
        ax.axvline(place, color="0.5", linewidth=0.7)

    ax.set_xticks(range(k + 1), titles, size=size)
    ax.set_yticks(range(rows), [row[0] for row in texts], parse_math=False)
    ax.set(xlim=(-0.5, k + 0.5), ylim=(rows - 0.5, -0.5))
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    if k:
        unit = max(1, int(0.7 * longest))
        marks = np.arange(1, k + 1)[:, None] + np.array([-unit, unit]) * _LONGEST_BAR / longest
        ax.set_xticks(
            marks.ravel(), [f"{_MINUS}{unit}", f"+{unit}"] * k, minor=True, size="x-small"
        )
        ax.set_xlabel("bars: standard deviations from the mean of all", size="small")


def profile(
    result: Labelled,
    data: DataLike,
    clusters: int | Iterable[int] | None = None,
    columns: Columns = None,
    *,
    sample_weight: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each cluster's mean in each column, as a number and as a bar from the mean of all objects.

    Numbers are in your units, from before any ``standardize``. They are the fitted centers where a
    mixture has them, and otherwise the members' means. Bars are in standard deviations of all
    objects, and pale where the column is not relevant to the cluster.

    Parameters
    ----------
    result, data, ax
        As for `scatter`.
    clusters : int or list of int, optional
        By default the first 16.
    columns : list of names or numbers, optional
        By default all, or the 30 with the longest bars.
    sample_weight : (n,) array, optional
        The weights that a mixture was fitted with. A result with centers remembers its own.
    """
    found = Clusters.of(result, data)
    data, picked = found.data, found.picked(clusters, _DEFAULT_CLUSTERS)
    d, k = data.shape[1], len(picked)
    numbers = data._schema.column_numbers("columns", range(d) if columns is None else columns)
    members = [found.members(label) for label in picked]
    centers = np.reshape([found.center(label) for label in picked], (k, d))
    given = getattr(result, "_weights", None)
    given = given if sample_weight is None else checked_weights(data, sample_weight)
    weights = data.probability if given is None else given * data.probability
    profiles = {j: _column_profile(data, j, weights, members, centers[:, j]) for j in numbers}
    shades = np.full((k, d), _PALE)
    for shade, label in zip(shades, picked, strict=True):
        shade[found.relevant(label)] = 1
    offsets = {j: np.nan_to_num(profiles[j][1]) for j in numbers}
    if columns is None:
        numbers.sort(key=lambda j: -np.abs(offsets[j] * shades[:, j]).max(initial=0))
        numbers = sorted(numbers[:_DEFAULT_COLUMNS])
    texts = [_in_user_units(data, j, profiles[j][0], profiles[j][2]) for j in numbers]
    bars = np.array([offsets[j] for j in numbers])
    titles = [f"{found.noun} {x}\n({len(rows):,})" for x, rows in zip(picked, members, strict=True)]

    width = 0.085 * max(len(row[0]) for row in texts) + _table_width(texts)
    ax = _common.axes(ax, (min(max(width, 5.0), 30), min(1.3 + 0.27 * len(numbers), 30)))
    _draw_table(ax, [f"all\n({len(data):,})", *titles], texts, bars, shades[:, numbers].T)
    cuts = [f"{k} of {found.count:,} {found.noun}s"] * (k < found.count)
    cuts += [f"{len(numbers)} of {d:,} columns"] * (columns is None and len(numbers) < d)
    ax.set_title(", ".join(cuts) if found.count else "no clusters", size="medium")
    return ax
