"""Unassigned k-center with a ratio that is known in advance, at the price of more centers."""

from __future__ import annotations

from numpy.typing import ArrayLike

from .._data import DataLike
from .._types import Progress, RandomState
from .result import CenterResult
from .solve import solve


def k_center_bicriteria(
    data: DataLike,
    k: int,
    *,
    epsilon: float = 0.1,
    metric: str = "euclidean",
    candidates: ArrayLike | str | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> CenterResult:
    """Centers that cost at most ``1 + epsilon`` times what the best k candidates do.

    For discrete pdfs the factor is ``1.582 + epsilon`` at worst. Greedy weighted set cover adds
    centers to those of `k_center` until the factor is proved, which usually takes few or none.

    Parameters
    ----------
    epsilon : float
    candidates : (m, d) array or "locations", optional
        The allowed sites; the data's own locations by default.
    data, k, metric, random_state, n_threads, progress
        As for `k_median`.

    Returns
    -------
    CenterResult
        With the unassigned cost. Its `guarantee` is the factor that was proved, and its
        `lower_bound` is for k centers, so the cost can be below it.
    """
    return solve(
        "k_center_bicriteria",
        data,
        k,
        metric=metric,
        candidates=candidates,
        epsilon=epsilon,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )


def k_center_constant_factor(
    data: DataLike,
    k: int,
    *,
    epsilon: float = 0.1,
    metric: str = "euclidean",
    candidates: ArrayLike | str | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> CenterResult:
    """At most 2k centers that cost at most ``12 + epsilon`` times what the best k candidates do.

    The factor is the same for discrete pdfs. k centers cover all but the far points, k more are
    those points' medians, and local search then improves them all. Where given distances or
    missing values break the triangle inequality that the proof needs, the factor comes from a lower
    bound instead, and may be larger.

    Parameters
    ----------
    data, k, epsilon, metric, candidates, random_state, n_threads, progress
        As for `k_center_bicriteria`.

    Returns
    -------
    CenterResult
        With the unassigned cost. Its `guarantee` is the factor that was proved.
    """
    return solve(
        "k_center_constant_factor",
        data,
        k,
        metric=metric,
        candidates=candidates,
        epsilon=epsilon,
        random_state=random_state,
        n_threads=n_threads,
        progress=progress,
    )
