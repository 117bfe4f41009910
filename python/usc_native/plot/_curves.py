"""How well a model fits against its number of centers or components."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from .._data import units
from .._mixture.gaussian import GaussianMixtureResult
from . import _common

if TYPE_CHECKING:
    from .._centers.result import CenterResult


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


def bic_curve(
    results: GaussianMixtureResult | Iterable[GaussianMixtureResult], *, ax: Axes | None = None
) -> Axes:
    """BIC against the number of components, with a ring around the best. Lower is better.

    Parameters
    ----------
    results : a result of `gaussian_mixture`, or a list of them
        One result shows the `bic_by_components` of its search. A list shows each one's own `bic`,
        with a line for each form of covariance.
    """
    given = list(results) if isinstance(results, Iterable) else [results]
    if not given or not all(isinstance(result, GaussianMixtureResult) for result in given):
        raise TypeError("results must be a result of gaussian_mixture, or a list of them")
    lines: dict[str, dict[int, float]] = {}
    if len(given) == 1 and len(given[0].bic_by_components) > 1:
        lines["_search"] = given[0].bic_by_components
    else:
        for result in sorted(given, key=lambda result: -result.bic):
            lines.setdefault(result.covariance, {})[len(result.weights)] = result.bic
    ax = _common.axes(ax)
    for name, line in sorted(lines.items()):
        ax.plot(*np.array(sorted(line.items())).T, marker="o", markersize=4, label=name)
    lowest, best = min((bic, k) for line in lines.values() for k, bic in line.items())
    ring = {"markersize": 11, "markerfacecolor": "none", "markeredgecolor": "C3"}
    ax.plot(best, lowest, "o", label=f"lowest, at k = {best}")[0].set(**ring)
    ax.legend(frameon=False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="y", useOffset=False)
    ax.set(xlabel="components (k)", ylabel="BIC")
    return ax
