"""Exactly k centers, for each of the three objectives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from .._data import DataLike
from .._types import Progress, RandomState
from .result import CenterResult
from .solve import solve

Capacity: TypeAlias = ArrayLike | Mapping[Any, float] | None


def k_means(
    data: DataLike,
    k: int,
    *,
    assigned: bool = True,
    candidates: ArrayLike | str | None = None,
    fixed: ArrayLike | None = None,
    capacity: Capacity = None,
    demand: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    n_init: int | str = "auto",
    effort: float = 1,
    certify: bool = False,
    epsilon: float | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> CenterResult:
    """k centers with the least expected sum of squared Euclidean distances.

    The assigned form is UK-means. It has the same centers as k-means on the objects' means, each
    weighted by its probability; the objects' variances only add to the cost. For data made by
    ``from_distances`` it squares those distances.

    Parameters
    ----------
    data, k, assigned, candidates, n_init, certify, epsilon, random_state, n_threads, progress
    fixed, capacity, demand, sample_weight, effort
        As for `k_median`.

    Returns
    -------
    CenterResult

    Examples
    --------
    >>> import usc_native as usc
    >>> data = usc.UncertainData.from_gaussian([[0.0], [2.0], [10.0]], std=1.0)
    >>> usc.k_means(data, 2).cost
    5.0
    """
    return solve(
        "k_means",
        data,
        k,
        assigned=assigned,
        candidates=candidates,
        fixed=fixed,
        capacity=capacity,
        demand=demand,
        sample_weight=sample_weight,
        n_init=n_init,
        effort=effort,
        certify=certify,
        epsilon=epsilon,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )


def k_median(
    data: DataLike,
    k: int,
    *,
    assigned: bool = True,
    metric: str = "euclidean",
    candidates: ArrayLike | str | None = None,
    fixed: ArrayLike | None = None,
    max_distance: float | None = None,
    capacity: Capacity = None,
    demand: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    n_init: int | str = "auto",
    effort: float = 1,
    certify: bool = False,
    epsilon: float | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> CenterResult:
    """k centers with the least expected sum of distances.

    Parameters
    ----------
    data : UncertainData or (n, d) array
        Distances run over the columns that an object has. One that has none gets the label -1.
    k : int
    assigned : bool
        Whether each object keeps one center wherever it appears, like a customer's home branch.
        If not, it uses the nearest each time, like a cash machine.
    metric : {"euclidean", "manhattan", "chebyshev", "haversine"}
        ``"haversine"`` takes latitude and longitude in degrees, unless they have a unit, and gives
        kilometres. Data made by ``from_distances`` has its own.
    candidates : (m, d) array or "locations", optional
        The allowed sites, or the data's own locations (the means, for continuous pdfs). By default
        centers may be anywhere. A frame's index names them.
    fixed : (f, d) array, or list of candidates' numbers or names, optional
        Centers that must stay. They count in k, and come first in the result.
    max_distance : float, optional
        No place where an object may be is farther than this from its center.
    capacity : float, or one for each candidate, optional
        The most load that a center may have. Each object goes whole to one center, so this needs
        ``assigned=True``. A Series or a dict is matched to the candidates by name.
    demand : float or (n,) array, optional
        What each object loads its center with; by default its weight times its probability. It
        does not weigh the cost.
    sample_weight : (n,) array, optional
        A weight of 3 is three copies of the object, which share a center.
    n_init : int or "auto"
        1 is a single descent. ``"auto"`` searches further where that is cheap, and a number above
        1 adds that search to as many descents.
    effort : float
        Multiplies the budget of work. More never gives a worse answer.
    certify : bool
        Whether to find a `lower_bound` on the best possible cost.
    epsilon : float, optional
        Keep working until ``cost <= (1 + epsilon) * lower_bound``. If that cannot be proved, a
        RuntimeWarning says why, and `epsilon_proved` is False.
    random_state : int or numpy.random.Generator, optional
        One seed gives one result, on any number of threads.
    n_threads : int, optional
    progress : bool or callable, optional
        Whether to show a bar, or a function of the steps done and planned.

    Returns
    -------
    CenterResult

    Raises
    ------
    InfeasibleError
        If no plan was found within the constraints. It names the objects that were left out.

    Examples
    --------
    >>> import usc_native as usc
    >>> data = usc.UncertainData.from_points([[0.0], [1.0], [9.0]], probability=[1, 0.5, 0.25])
    >>> usc.k_median(data, 1).centers
    array([[0.]])
    """
    return solve(
        "k_median",
        data,
        k,
        assigned=assigned,
        metric=metric,
        candidates=candidates,
        fixed=fixed,
        max_distance=max_distance,
        capacity=capacity,
        demand=demand,
        sample_weight=sample_weight,
        n_init=n_init,
        effort=effort,
        certify=certify,
        epsilon=epsilon,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )


def k_center(
    data: DataLike,
    k: int,
    *,
    assigned: bool = True,
    metric: str = "euclidean",
    candidates: ArrayLike | str | None = None,
    fixed: ArrayLike | None = None,
    max_distance: float | None = None,
    n_init: int | str = "auto",
    effort: float = 1,
    certify: bool = False,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> CenterResult:
    """k centers with the least expected largest distance.

    This is local search on the exact cost, so its only guarantee is the one that `certify` finds.
    `k_center_bicriteria` and `k_center_constant_factor` have one in advance, for more centers.

    Parameters
    ----------
    data, k, assigned, metric, candidates, n_init, certify, random_state, n_threads, progress
    fixed, max_distance, effort
        As for `k_median`.

    Returns
    -------
    CenterResult

    Examples
    --------
    >>> import usc_native as usc
    >>> usc.k_center([[0.0], [1.0], [4.0], [20.0]], 2, candidates="locations").cost
    3.0
    """
    return solve(
        "k_center",
        data,
        k,
        assigned=assigned,
        metric=metric,
        candidates=candidates,
        fixed=fixed,
        max_distance=max_distance,
        n_init=n_init,
        effort=effort,
        certify=certify,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )
