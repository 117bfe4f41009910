"""Generators of uncertain data with known clusters. Every column ranges from 0 to 100."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from . import _checks
from ._data import UncertainData
from ._run import seed_from
from ._subspace.result import SubspaceCluster
from ._types import Bools, Floats, Ints, RandomState

__all__ = ["make_subspace_clusters", "make_uneven_errors"]

_RANGE = 100.0
# Centers keep this far from the ends of the range, so that clusters lie inside it.
_MARGIN = 5.0
_MAX_VALUES = 2**31 - 1

# Draws with mean 0 and standard deviation 1.
_STANDARD_DRAWS: dict[str, Callable[[np.random.Generator, tuple[int, ...]], Floats]] = {
    "gaussian": lambda rng, shape: rng.standard_normal(shape),
    "exponential": lambda rng, shape: rng.standard_exponential(shape) - 1,
    "uniform": lambda rng, shape: rng.uniform(-(3**0.5), 3**0.5, shape),
}


def make_subspace_clusters(
    n_objects: int = 1000,
    n_features: int = 16,
    n_clusters: int = 10,
    *,
    cluster_dimensions: int | None = None,
    overlap: float = 0.15,
    noise: float = 0.1,
    n_decoys: int = 0,
    pdf: str = "gaussian",
    n_samples: int = 10,
    spread: float = 1.0,
    std: float = 1.0,
    max_std: float = 50.0,
    random_state: RandomState = None,
) -> tuple[UncertainData, tuple[SubspaceCluster, ...]]:
    """Overlapping subspace clusters of objects that are given by samples.

    The defaults are the set-up of Günnemann, Kremer and Seidl, "Subspace Clustering for Uncertain
    Data", section 5.1. In its clusters' columns an object has a narrow pdf near their centers.
    Elsewhere it has a pdf of any width, anywhere in the range.

    Parameters
    ----------
    n_objects, n_features, n_clusters : int
        The clusters are of equal size.
    cluster_dimensions : int, optional
        The average number of columns in a cluster; by default a quarter of all. Clusters differ
        from it by at most one.
    overlap : float
        The share of all objects that are in two clusters. Clusters that share objects have as few
        columns in common as possible, and the same center in those.
    noise : float
        The share of all objects that are in no cluster and no decoy.
    n_decoys : int
        Groups that look like clusters by their means, but whose pdfs are wide (from half of
        `max_std` up to it), as in the paper's figure 2. They are not among the hidden clusters.
    pdf : {"gaussian", "exponential", "uniform"}
    n_samples : int
        Draws from each pdf.
    spread : float
        The standard deviation of members' expected values around their cluster's center.
    std : float
        The standard deviation of a pdf in its clusters' columns.
    max_std : float
        In other columns the standard deviation is uniform between `std` and this.
    random_state : int or Generator, optional

    Returns
    -------
    data : UncertainData
    hidden : tuple of SubspaceCluster
    """
    n = _checks.integer("n_objects", n_objects, 1)
    d = _checks.integer("n_features", n_features, 1)
    k = _checks.integer("n_clusters", n_clusters, 0)
    n_groups = k + _checks.integer("n_decoys", n_decoys, 0)
    s = _checks.integer("n_samples", n_samples, 1)
    _checks.integer("n_objects * n_samples * n_features", n * s * d, 1, _MAX_VALUES)
    if cluster_dimensions is None:
        cluster_dimensions = max(1, round(d / 4))
    average = _checks.integer("cluster_dimensions", cluster_dimensions, 1, d)
    overlap = _checks.number("overlap", overlap, 0, 1)
    draw = _STANDARD_DRAWS[_checks.choice("pdf", pdf, _STANDARD_DRAWS)]
    spread = _checks.number("spread", spread, 0)
    std = _checks.number("std", std, 0)
    max_std = _checks.number("max_std", max_std, std)
    rng = np.random.default_rng(seed_from(random_state))

    groups = _deal_rows(rng, n, n_groups, noise)
    relevant = _pick_columns(rng, _dimensionalities(average, d, n_groups), d, apart=True)
    centers = rng.uniform(_MARGIN, _RANGE - _MARGIN, (n_groups, d))
    if k > 1 and (n_shared := round(overlap * n)):
        groups[:k] = _share_rows(groups[:k], n_shared)
        _align_neighbours(centers[:k], relevant[:k])

    mean = _place(rng, n, groups, relevant, centers, spread)
    width = rng.uniform(std, max_std, (n, d))
    samples = draw(rng, (n, s, d))
    for group, rows in enumerate(groups):
        cells = np.ix_(rows, relevant[group])
        if group < k:
            width[cells] = std
        else:
            width[cells] = rng.uniform(max_std / 2, max_std, width[cells].shape)
            # A few draws from wide pdfs would scatter the means, and the decoy would fool nobody.
            samples[rows] -= samples[rows].mean(axis=1, keepdims=True) * relevant[group]
    samples *= width[:, None, :]
    samples += mean[:, None, :]
    data = UncertainData.from_samples(samples)
    return data, _hidden(data, groups[:k], relevant[:k])


def make_uneven_errors(
    n_objects: int = 2000,
    n_features: int = 20,
    n_clusters: int = 8,
    *,
    cluster_dimensions: int | None = None,
    wide: float = 0.25,
    missing: float = 0.0,
    noise: float = 0.1,
    spread: float = 1.5,
    random_state: RandomState = None,
) -> tuple[UncertainData, tuple[SubspaceCluster, ...]]:
    """Disjoint subspace clusters, measured with Gaussian errors of known and very different sizes.

    Each value is the true one plus an error. The errors say nothing about the clusters.

    Parameters
    ----------
    n_objects, n_features, n_clusters : int
        The clusters are of equal size.
    cluster_dimensions : int, optional
        The number of columns in each cluster; by default 6, or all if there are fewer.
    wide : float
        The share of values whose standard error is 10 to 30. That of the others is 0.3 to 1.5.
    missing : float
        The share of values that are NaN.
    noise : float
        The share of objects that are in no cluster.
    spread : float
        The standard deviation of members' true values around their cluster's center. All other
        true values are uniform.
    random_state : int or Generator, optional

    Returns
    -------
    data : UncertainData
    hidden : tuple of SubspaceCluster
    """
    n = _checks.integer("n_objects", n_objects, 1)
    d = _checks.integer("n_features", n_features, 1)
    k = _checks.integer("n_clusters", n_clusters, 0)
    _checks.integer("n_objects * n_features", n * d, 1, _MAX_VALUES)
    if cluster_dimensions is None:
        cluster_dimensions = min(6, d)
    size = _checks.integer("cluster_dimensions", cluster_dimensions, 1, d)
    wide = _checks.number("wide", wide, 0, 1)
    missing = _checks.number("missing", missing, 0, 1)
    spread = _checks.number("spread", spread, 0)
    rng = np.random.default_rng(seed_from(random_state))

    groups = _deal_rows(rng, n, k, noise)
    relevant = _pick_columns(rng, np.full(k, size), d, apart=False)
    centers = rng.uniform(_MARGIN, _RANGE - _MARGIN, (k, d))
    values = _place(rng, n, groups, relevant, centers, spread)
    errors = rng.uniform(0.3, 1.5, (n, d))
    is_wide = rng.random((n, d), dtype=np.float32) < wide
    errors[is_wide] = rng.uniform(10, 30, np.count_nonzero(is_wide))
    values += errors * rng.standard_normal((n, d))
    if missing:
        values[rng.random((n, d), dtype=np.float32) < missing] = np.nan
    data = UncertainData.from_gaussian(values, errors)
    return data, _hidden(data, groups, relevant)


def _deal_rows(rng: np.random.Generator, n: int, n_groups: int, noise: float) -> list[Ints]:
    """Disjoint groups of equal size, in random rows."""
    n_grouped = n - round(_checks.number("noise", noise, 0, 1) * n)
    if n_grouped < n_groups:
        raise ValueError(
            f"n_objects and noise leave {n_grouped} objects, too few for {n_groups} clusters"
        )
    return np.array_split(rng.permutation(n)[:n_grouped], n_groups) if n_groups else []


def _dimensionalities(average: int, d: int, count: int) -> Ints:
    sizes = np.full(count, average)
    if 2 < average < d - 1:
        varied = count - count % 3
        sizes[:varied] += np.arange(varied) % 3 - 1
    return sizes


def _pick_columns(rng: np.random.Generator, sizes: Ints, d: int, *, apart: bool) -> Bools:
    """A mask for each group. With `apart`, it avoids those of its neighbours in a ring."""
    relevant = np.zeros((len(sizes), d), dtype=bool)
    for group, size in enumerate(sizes):
        reluctance = rng.random(d)
        if apart:
            reluctance += relevant[group - 1]
            reluctance += relevant[(group + 1) % len(sizes)]
        relevant[group, np.argsort(reluctance)[:size]] = True
    return relevant


def _share_rows(groups: list[Ints], n_shared: int) -> list[Ints]:
    """Let each group take in some rows of the one before it, in a ring."""
    k, available = len(groups), sum(map(len, groups))
    if n_shared > available:
        raise ValueError(
            f"overlap asks for {n_shared} objects in two clusters, but clusters hold {available}"
        )
    lent = [rows[: n_shared // k + (c < n_shared % k)] for c, rows in enumerate(groups)]
    return [np.concatenate([rows, lent[c - 1]]) for c, rows in enumerate(groups)]


def _align_neighbours(centers: Floats, relevant: Bools) -> None:
    """Give neighbours in the ring the same center in the columns that both use."""
    k = len(centers)
    # The second lap carries a center past the ring's seam.
    for c in [*range(1, k), *range(k)]:
        if (relevant[c] == relevant[c - 1]).all():
            raise ValueError(
                "clusters that overlap in the same columns would be one cluster; "
                "lower cluster_dimensions, or set overlap=0"
            )
        np.copyto(centers[c], centers[c - 1], where=relevant[c] & relevant[c - 1])


def _place(
    rng: np.random.Generator,
    n: int,
    groups: list[Ints],
    relevant: Bools,
    centers: Floats,
    spread: float,
) -> Floats:
    """Uniform values, except that groups gather at their centers in their columns."""
    values = rng.uniform(0, _RANGE, (n, relevant.shape[1]))
    for rows, columns, center in zip(groups, relevant, centers, strict=True):
        shape = (len(rows), int(columns.sum()))
        values[np.ix_(rows, columns)] = rng.normal(center[columns], spread, shape)
    return values


def _hidden(
    data: UncertainData, groups: list[Ints], relevant: Bools
) -> tuple[SubspaceCluster, ...]:
    names = data.feature_names
    return tuple(
        SubspaceCluster(
            np.sort(rows), np.ones(len(rows)), dimensions, tuple(names[j] for j in dimensions)
        )
        for rows, dimensions in zip(groups, map(np.flatnonzero, relevant), strict=True)
    )
