"""Subspace clustering without parameters."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

from .. import _checks, _core
from .._data import DataLike, Schema, UncertainData, as_data
from .._run import running
from .._types import Floats, Ints, Progress, RandomState
from .result import SubspaceCluster, SubspaceResult

_MAX_CLUSTERS = 200


@dataclass(frozen=True, eq=False, repr=False)
class MixtureCluster(SubspaceCluster):
    """A cluster of `subspace_clustering`. Its degrees are probabilities, of one half or more.

    Attributes
    ----------
    center, spread : array of float
        The mean and standard deviation of the members' true values, with their errors taken out,
        in each of `columns` and in that column's unit.
    evidence : float
        The natural logarithm of how much likelier the members' values are under the cluster than
        under the columns' backgrounds, less the cost of stating the cluster.
    """

    center: Floats
    spread: Floats
    evidence: float

    def _figures(self) -> dict[str, float]:
        return {"evidence": self.evidence}

    def _extents(self) -> dict[str, tuple[float, float]]:
        return dict(zip(self.columns, zip(self.center, self.spread, strict=True), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class MixtureResult(SubspaceResult[MixtureCluster]):
    """The clusters of `subspace_clustering`, those with the strongest evidence first."""

    _model: _core.subspace.Model
    _n_threads: int | None

    _if_empty = "No group stands apart. To divide the data anyway, pass n_clusters= or use k_means."

    def _membership(self, data: UncertainData) -> Floats:
        with running("membership", 0, self._n_threads, False) as run:
            return self._model.degrees(data._objects, run)

    def _predict(self, data: UncertainData) -> Ints:
        with running("predict", 0, self._n_threads, False) as run:
            return self._model.assign(data._objects, run)[0]


def checked_options(
    n_clusters: int | None, min_size: int | None, objects: int
) -> tuple[int | None, int | None]:
    if n_clusters is not None:
        n_clusters = _checks.integer("n_clusters", n_clusters, 1, min(objects, _MAX_CLUSTERS))
    if min_size is not None:
        min_size = _checks.integer("min_size", min_size, 1, 2**63 - 1)
    return n_clusters, min_size


def warn_if_fewer(n_clusters: int | None, found: int) -> None:
    if n_clusters is not None and found < n_clusters:
        message = f"n_clusters is {n_clusters}, but the data gives only {found}"
        warnings.warn(message, RuntimeWarning, stacklevel=3)


def descriptions(
    model: _core.subspace.Model, schema: Schema
) -> list[tuple[Ints, tuple[str, ...], Floats, Floats, float]]:
    """The fields of each `MixtureCluster` that follow its members."""
    names = schema.feature_names
    return [
        (dimensions, tuple(names[j] for j in dimensions), center, spread, evidence)
        for dimensions, center, spread, evidence in model.describe()
    ]


def subspace_clustering(
    data: DataLike,
    *,
    n_clusters: int | None = None,
    min_size: int | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> MixtureResult:
    """Find the groups of objects that agree in some columns, and which columns those are.

    It needs no parameters, and no scaling of the columns. A value with a wide error counts for
    little, and a missing one for nothing. Clusters may overlap or nest, objects may be in none,
    and data without clusters gives none.

    Parameters
    ----------
    data : UncertainData, frame or (n, d) array
    n_clusters : int, optional
        How many clusters to return, up to 200. A warning says if the data cannot give so many.
    min_size : int, optional
        The fewest members that a cluster may have. By default clusters are looked for down to
        five objects or 0.25% of all, whichever is more.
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
    with running("subspace_clustering", random_state, n_threads, progress) as run:
        model, (labels, members) = _core.subspace.cluster(data._objects, *options, run)
    warn_if_fewer(n_clusters, len(members))
    clusters = tuple(
        MixtureCluster(objects, degrees, *description)
        for (objects, degrees), description in zip(
            members, descriptions(model, data._schema), strict=True
        )
    )
    return MixtureResult(clusters, labels, data._schema, model, n_threads)
