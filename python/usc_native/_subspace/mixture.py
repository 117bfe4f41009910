"""Subspace clustering without parameters."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks, _core
from .._data import DataLike, Schema, UncertainData, as_data, units
from .._mixture.density import DensityMethods
from .._mixture.options import checked_weights, weighted
from .._run import running
from .._text import Overview, counted, rounded, with_spread
from .._types import Floats, Progress, RandomState
from .result import SubspaceCluster, SubspaceResult


@dataclass(frozen=True, eq=False, repr=False)
class MixtureCluster(SubspaceCluster):
    """A cluster of `subspace_clustering`. Its degrees are probabilities, of one half or more.

    Attributes
    ----------
    center, spread : array of float
        The mean and standard deviation of the members' true values, with their errors taken out,
        in each of `columns` and in that column's unit.
    center_error, spread_error : array of float
        Their standard errors.
    size, size_error : float
        The expected number of members, which is the sum of all objects' degrees, and its standard
        error. That is the doubt about which of these objects belong; for the size of the population
        that they were drawn from, add ``sqrt(size)`` in quadrature.
    evidence : float
        About the natural logarithm of how much likelier the members' values in `columns` are under
        the cluster than under the background.
    """

    center: Floats
    spread: Floats
    evidence: float
    center_error: Floats
    spread_error: Floats
    size: float
    size_error: float
    _correlation: Floats | None

    @property
    def covariance(self) -> Floats:
        """The covariance of the members' true values in `columns`.

        It is diagonal beyond 512 columns, or beyond 32 if the members have errors of their own.
        """
        correlation = np.eye(len(self.spread)) if self._correlation is None else self._correlation
        return np.outer(self.spread, self.spread) * correlation

    def _figures(self) -> dict[str, float]:
        return {"evidence": self.evidence}

    def _by_column(self) -> dict[str, Floats]:
        names = ("center", "spread", "center_error", "spread_error")
        return {name: getattr(self, name) for name in names}

    def _details(self, number: int, column_units: dict[str, units.Unit]) -> str:
        size = (
            with_spread(self.size, self.size_error, 2)
            if self.size_error > 0.05
            else f"{self.size:,.0f}"
        )
        columns = {
            "column": [units.titled(name, column_units[name]) for name in self.columns],
            "center": [
                with_spread(*pair, 2) for pair in zip(self.center, self.center_error, strict=True)
            ],
            "spread": [
                with_spread(spread, error, 2) if spread > 0 else f"below {rounded(error, error, 2)}"
                for spread, error in zip(self.spread, self.spread_error, strict=True)
            ],
        }
        heading = f"cluster {number}: {counted(len(self), 'object')}, expected size {size}"
        return Overview(heading, columns).text()


@dataclass(frozen=True, eq=False, repr=False)
class MixtureResult(DensityMethods, SubspaceResult[MixtureCluster]):
    """The clusters of `subspace_clustering`, those with the strongest evidence first."""

    _degrees: Floats
    _model: _core.subspace.Model
    _n_threads: int | None

    _if_empty = "No group stands apart. To divide the data anyway, pass n_clusters= or use k_means."

    def _own_degrees(self) -> Floats:
        return self._degrees


def checked_options(
    n_clusters: int | None, min_size: int | None, objects: int
) -> tuple[int | None, int | None]:
    if n_clusters is not None:
        n_clusters = _checks.integer(
            "n_clusters", n_clusters, 1, min(objects, _core.subspace.most_components)
        )
    if min_size is not None:
        min_size = _checks.integer("min_size", min_size, 1, 2**63 - 1)
    return n_clusters, min_size


def with_weights(data: UncertainData, weights: Floats | None) -> _core.data.Objects:
    if weights is not None and not weights.any():
        raise ValueError("sample_weight is zero for every object; some weight must be above zero")
    return weighted(data, weights)


def warn_of_limits(model: _core.subspace.Model, n_clusters: int | None, found: int) -> None:
    if n_clusters is not None and found < n_clusters:
        message = f"n_clusters is {n_clusters}, but the data gives only {found}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    elif n_clusters is None and model.component_count() >= (most := _core.subspace.most_components):
        message = (
            f"the search stopped at its limit of {most:,} components; there may be more clusters"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def warn_of_shares(probability: Floats, rows_each: float = 1) -> None:
    """For a search that found nothing. Each of these objects stands for `rows_each` of the data."""
    total = probability.sum() * rows_each
    if total < 2 and np.count_nonzero(probability) >= 5:
        warnings.warn(
            f"the probabilities add up to {total:.3g} objects, too few for any cluster. If they "
            "are shares or populations, pass them as sample_weight instead",
            stacklevel=3,
        )


def named(description: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """The fields of a `MixtureCluster`, but for its members."""
    names = schema.feature_names
    dimensions, center = description["dimensions"], description["center"]
    return description | {
        "columns": tuple(names[j] for j in dimensions),
        "center": schema.periods.within(center, dimensions) if schema.periods else center,
    }


def subspace_clustering(
    data: DataLike,
    *,
    n_clusters: int | None = None,
    min_size: int | None = None,
    sample_weight: ArrayLike | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> MixtureResult:
    """Find the groups of objects that agree in some columns, and which columns those are.

    It needs no parameters, and no scaling of the columns. A value with a wide error counts for
    little, and a missing one for nothing. Clusters may overlap or nest, objects may be in none,
    and data without clusters gives none. A broad field around compact clusters is background.

    Parameters
    ----------
    data : UncertainData, frame or (n, d) array
    n_clusters : int, optional
        How many clusters to return, up to 1,000. A warning says if the data cannot give so many.
    min_size : int, optional
        The fewest members that a cluster may have. A small one also makes the search look at more
        rows, for clusters that are tight in only a few columns.
    sample_weight : (n,) array, optional
        How many objects each row stands for, such as its population. Sizes and `min_size` are then
        in that unit. Like written-out copies, weights shape the clusters but are no evidence for
        them, unless the rows are the cells of a table of counts.
    random_state : int or numpy.random.Generator, optional
    n_threads : int, optional
        The result does not depend on it.
    progress : bool or callable, optional

    Returns
    -------
    MixtureResult

    Examples
    --------
    >>> from usc_native.datasets import make_uneven_errors
    >>> data, hidden = make_uneven_errors(n_clusters=3, random_state=0)
    >>> len(subspace_clustering(data, random_state=0).clusters)
    3
    """
    data = as_data(data, n_threads=n_threads)
    options = checked_options(n_clusters, min_size, len(data))
    counted_objects = with_weights(data, checked_weights(data, sample_weight))
    with running("subspace_clustering", random_state, n_threads, progress) as run:
        model, assignment, descriptions = _core.subspace.cluster(counted_objects, *options, run)
    labels, own_degrees, candidates = assignment
    warn_of_limits(model, n_clusters, len(descriptions))
    if not descriptions:
        warn_of_shares(data.probability)
    clusters = []
    for (objects, degrees), description in zip(candidates, descriptions, strict=True):
        firm = degrees >= _core.subspace.member_degree
        clusters.append(
            MixtureCluster(objects[firm], degrees[firm], **named(description, data._schema))
        )
    return MixtureResult(tuple(clusters), labels, data._schema, own_degrees, model, n_threads)
