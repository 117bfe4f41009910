"""Points, error bars, limit arrows and ellipses in a plane."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Ellipse
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Affine2D

from .. import _checks
from .._types import Floats, Ints
from ._clusters import Clusters
from ._common import colours, evenly_thinned, thinned
from ._coordinates import Coordinate

Plane = tuple[Coordinate, Coordinate]

# More objects than this become an image inside a PDF, which stays small and quick to open.
_MOST_VECTORS = 500
_CROWD = 150
_BACKGROUND, _BARS, _MEMBERS, _ELLIPSES = 1, 1.5, 2, 3
_ARROW = Path(
    [(0, 0), (1, 0), (0.65, 0.22), (1, 0), (0.65, -0.22)],
    [Path.MOVETO, Path.LINETO, Path.MOVETO, Path.LINETO, Path.LINETO],
)


def halo(ax: Axes, width: float, alpha: float = 1) -> list[Any]:
    """Keeps a line or a text legible on top of points."""
    return [withStroke(linewidth=width, foreground=ax.get_facecolor(), alpha=alpha)]


def rows_to_draw(plane: Plane, labels: Ints, max_objects: int) -> tuple[Ints, int]:
    """The rows, with the smallest clusters last, and how many of them are in view."""
    limit = _checks.integer("max_objects", max_objects, 1)
    x, y = plane
    in_view = x.in_view & y.in_view
    shown = evenly_thinned(np.flatnonzero(in_view), labels, limit)
    # These are for the user who widens the view.
    outside = np.flatnonzero(~in_view & ~np.isnan(x.places) & ~np.isnan(y.places))
    rows = np.concatenate([shown, thinned(outside, limit - len(shown))])
    sizes = np.bincount(labels + 1)
    return rows[np.argsort(-sizes[labels[rows] + 1], kind="stable")], len(shown)


def _draw_bars(ax: Axes, plane: Plane, rows: Ints, colour: Floats, **style: Any) -> None:
    places = np.column_stack([each.places[rows] for each in plane])
    for each, direction in zip(plane, np.eye(2), strict=True):
        below, above = each.below[rows, None], each.above[rows, None]
        if (uncertain := (below + above)[:, 0] > 0).any():
            ends = np.stack([places - below * direction, places + above * direction], axis=1)
            bars = LineCollection(list(ends[uncertain]), colors=colour[uncertain], **style)
            ax.add_collection(bars, autolim=False)


def _draw_points(
    ax: Axes, plane: Plane, rows: Ints, colour: Floats, area: Floats, **style: Any
) -> None:
    x, y = (each.places[rows] for each in plane)
    ax.scatter(x, y, s=area, c=colour, linewidths=0, **style)
    length = np.clip(3.5 * np.sqrt(area), 6, 13)
    for each, forward in zip(plane, (0, 90), strict=True):
        for direction, angle in ((1, forward), (-1, forward + 180)):
            if (at := each.arrows[rows] == direction).any():
                arrow: Any = _ARROW.transformed(Affine2D().rotate_deg(angle))
                look: dict[str, Any] = {"facecolors": "none", "edgecolors": colour[at], **style}
                ax.scatter(x[at], y[at], (2 * length[at]) ** 2, marker=arrow, lw=0.7, **look)


def draw_objects(
    ax: Axes,
    plane: Plane,
    rows: Ints,
    labels: Ints,
    *,
    error_bars: bool,
    degrees: Floats | None = None,
    areas: Floats | None = None,
    panels: int = 1,
) -> None:
    """The background, small and faint, and then the members. Arrays have an entry per object.

    `panels` says how many of these axes share the width of a figure.
    """
    in_view = plane[0].in_view[rows] & plane[1].in_view[rows]
    is_member = labels[rows] >= 0
    raster = len(rows) * panels > _MOST_VECTORS
    for layer, zorder in ((~is_member, _BACKGROUND), (is_member, _MEMBERS)):
        if not layer.any():
            continue
        own, crowd = rows[layer], panels * max(int(np.count_nonzero(in_view & layer)), 1)
        colour, area = colours(labels[own]), np.clip(4000 / crowd, 3, 20)
        behind = zorder == _BACKGROUND and is_member.any()
        if behind:
            area = np.clip(6000 / (panels * max(in_view.sum(), 1)), 2, 12)
            colour[:, 3] = np.clip(25 / np.sqrt(crowd), 0.3, 0.7)
        elif degrees is not None:
            colour[:, 3] = 0.2 + 0.8 * np.clip(degrees[own], 0, 1)
        # A crowded background's bars would be a fog over the clusters.
        if error_bars and not (behind and crowd > _CROWD):
            faint = colour * [1, 1, 1, np.clip(6 / np.sqrt(crowd), 0.08, 0.6)]
            under = _BACKGROUND if behind else _BARS
            _draw_bars(ax, plane, own, faint, linewidths=0.7, zorder=under, rasterized=raster)
        sizes = np.full(len(own), area) if areas is None else areas[own]
        _draw_points(ax, plane, own, colour, sizes, zorder=zorder, rasterized=raster)


def checked_sigmas(ellipses: float | Iterable[float] | None) -> list[float]:
    if ellipses is None or isinstance(ellipses, bool):
        return [1.0, 2.0] if ellipses else []
    given = ellipses if isinstance(ellipses, Iterable) else [ellipses]
    return [_checks.number("ellipses", x, 0, exclude_low=True) for x in given]


def draw_ellipses(
    ax: Axes, plane: Plane, columns: list[int], clusters: Clusters, label: int, sigmas: list[float]
) -> None:
    """Contours of the cluster's true values, if the result gives them in both columns."""
    center = clusters.center(label)[columns]
    if len(columns) < 2 or np.isnan(center).any():
        return
    rows = clusters.members(label) if any(each.circle for each in plane) else np.arange(0)
    x, y = (each.beside(value, rows) for each, value in zip(plane, center, strict=True))
    covariance = clusters.covariance(label, columns)
    across, up = np.sqrt(np.diag(covariance))
    slant = np.clip(covariance[0, 1] / across / up, -1, 1) if across and up else 0.0
    # A Cholesky factor, which unlike the principal axes is as accurate for columns of any scales.
    shape = Affine2D.from_values(across, slant * up, 0, np.sqrt(1 - slant**2) * up, x, y)
    for sigma in sigmas:
        ellipse = Ellipse((0, 0), 2 * sigma, 2 * sigma, fill=False, linewidth=1)
        ellipse.set(edgecolor=tuple(0.5 * colours(label)[:3]), zorder=_ELLIPSES)
        ellipse.set(
            transform=shape + ax.transData, path_effects=halo(ax, 2.2, 0.5), in_layout=False
        )
        ax.add_artist(ellipse)
