"""Which columns show a result best."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from .._data import UncertainData
from .._types import Floats, Ints
from ._circle import unwrapped_columns
from ._clusters import Clusters
from ._common import Columns, central_range, evenly_thinned, thinned

_ROWS = 3000
_CANDIDATES, _GROUPS = 12, 20


def plane(data: UncertainData, columns: Columns) -> list[int]:
    """The numbers of the x and the y column. With x alone, y is the row number."""
    numbers = data._schema.column_numbers("columns", columns)
    if len(numbers) > 2:
        raise ValueError(f"columns must name an x and a y column, not {len(numbers)} columns")
    return numbers


def relative_spread(data: UncertainData, members: Ints) -> Floats:
    """How widely the members scatter in each column, as a share of how all objects do."""
    own, overall = (
        central_range(unwrapped_columns(data, data.mean[thinned(rows, _ROWS)]), 0.9)
        for rows in (members, np.arange(len(data)))
    )
    width = overall[2] - overall[0]
    return np.asarray((own[2] - own[0]) / np.where(width > 0, width, np.nan))


def tightest(clusters: Clusters, label: int, most: int) -> list[int]:
    """The relevant columns in which the cluster's range holds the fewest of all objects.

    If only one column is relevant, the best of the others joins it.
    """
    data, members = clusters.data, thinned(clusters.members(label), _ROWS)
    rows = np.concatenate([members, thinned(np.arange(len(data)), _ROWS)])
    values = unwrapped_columns(data, data.mean[rows], slice(len(members)))
    own, overall = np.split(values, [len(members)])
    low, _, high = central_range(own, 0.9)
    crowd = 1 - ((overall < low) | (overall > high)).sum(axis=0) / np.maximum(
        np.count_nonzero(~np.isnan(overall), axis=0), 1
    )
    sparse = np.isnan(own).sum(axis=0) >= len(own) / 2
    relevant = np.isin(np.arange(data.shape[1]), clusters.relevant(label))
    order = np.lexsort([crowd, sparse, ~relevant])
    return sorted(order[: np.clip(relevant.sum(), 2, most)].tolist())


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values[~np.isnan(values)])
    twice = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.where(np.isnan(values), np.nan, twice / max(2 * len(ordered), 1))


def _moments(ranks: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """The mean and the variance of each group."""
    known, count = ~np.isnan(ranks), groups.max() + 1
    ranks, groups = ranks[known], groups[known]
    # One more object, as spread out as ranks are, stands in for those that a small group lacks.
    sizes = np.bincount(groups, minlength=count) + 1
    means = (np.bincount(groups, ranks, count) + 1 / 2) / sizes
    return means, (np.bincount(groups, (ranks - means[groups]) ** 2, count) + 1 / 12) / sizes


def most_telling(data: UncertainData, labels: Ints) -> list[int]:
    """The two columns from whose ranks a Gaussian classifier best tells the groups apart."""
    d, sizes = data.shape[1], np.bincount(labels + 1)
    if d <= 2 or np.count_nonzero(sizes) < 2:
        return list(range(min(2, d)))
    largest = np.argsort(-sizes, kind="stable")[:_GROUPS] - 1
    rows = evenly_thinned(np.flatnonzero(np.isin(labels, largest)), labels, _ROWS)
    groups = np.unique(labels[rows], return_inverse=True)[1]
    values = unwrapped_columns(data, data.mean[rows], labels[rows] >= 0)
    ranks = [_ranks(column) for column in values.T]
    moments = [_moments(column, groups) for column in ranks]

    def unexplained(j: int) -> float:
        """The share of the variance that is within groups; an empty cell has all of it."""
        known = ~np.isnan(ranks[j])
        total = np.mean((ranks[j][known] - 0.5) ** 2) if known.any() else 0
        return float(np.where(known, moments[j][1][groups] / total, 1).mean()) if total else np.inf

    deviations = {
        j: (ranks[j][:, None] - moments[j][0]) / np.sqrt(moments[j][1])
        for j in sorted(sorted(range(d), key=unexplained)[:_CANDIDATES])
    }
    own = np.arange(len(rows)), groups

    def recognised(pair: tuple[int, int]) -> float:
        x, y = (deviations[j] for j in pair)
        slant = np.clip(np.nansum(x[own] * y[own]) / len(rows), -0.99, 0.99)
        distances = x**2 + (y - slant * x) ** 2 / (1 - slant**2)
        likelihoods = np.exp(-(distances - distances.min(axis=1, keepdims=True)) / 2)
        likelihoods /= np.sqrt(moments[pair[0]][1] * moments[pair[1]][1])
        return float(np.nansum(likelihoods[own] / likelihoods.sum(axis=1)))

    return list(max(combinations(deviations, 2), key=recognised))
