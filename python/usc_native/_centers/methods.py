"""Exactly k centers, for each of the three objectives."""

from __future__ import annotations

from numpy.typing import ArrayLike

from .._data import DataLike
from .._types import Progress, RandomState
from .result import CenterResult
from .solve import solve


def k_means(
    data: DataLike,
    k: int,
    *,
    assigned: bool = True,
    candidates: ArrayLike | str | None = None,
    n_init: int | str = "auto",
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
        n_init=n_init,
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
    n_init: int | str = "auto",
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
        centers may be anywhere.
    n_init : int or "auto"
        The number of descents. ``"auto"`` searches further where that is cheap.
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
        n_init=n_init,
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
    n_init: int | str = "auto",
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
        n_init=n_init,
        certify=certify,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )
