"""Projected clustering of the objects' means."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import _checks, _core
from .._data import DataLike, UncertainData, as_data
from .._labels import members_of
from .._run import running
from .._types import Floats, Ints, Progress, RandomState
from .result import SubspaceCluster, SubspaceResult

# Every trial compares each medoid with each other one.
_MAX_CLUSTERS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class ProclusCluster(SubspaceCluster):
    """A projected cluster. All its degrees are 1.

    Attributes
    ----------
    center : array of float
        Its center in each of its `dimensions`.
    radius : float
        Its distance from the nearest other center, or more where clusters touch. A distance is the
        mean absolute difference in the cluster's dimensions. An object that is within no cluster's
        radius is an outlier.
    """

    center: Floats
    radius: float

    def _figures(self) -> dict[str, float]:
        return {"radius": self.radius}


@dataclass(frozen=True, eq=False, repr=False)
class ProclusResult(SubspaceResult[ProclusCluster]):
    """Disjoint projected clusters. Outliers have the label -1."""

    def _predict(self, data: UncertainData) -> Ints:
        centers = np.zeros((len(self.clusters), data.shape[1]))
        for center, cluster in zip(centers, self.clusters, strict=True):
            center[cluster.dimensions] = cluster.center
        dimensions = [cluster.dimensions.tolist() for cluster in self.clusters]
        radii = [cluster.radius for cluster in self.clusters]
        return _core.proclus.predict(data._objects, centers, dimensions, radii, _core.Run())

    def _membership(self, data: UncertainData) -> Floats:
        return np.equal.outer(self._predict(data), range(len(self.clusters))).astype(np.float64)


def proclus(
    data: DataLike,
    k: int,
    average_dimensions: float,
    *,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> ProclusResult:
    """Partition objects into `k` clusters, each tight in columns of its own.

    After Aggarwal, Wolf, Yu, Procopiuc and Park, "Fast Algorithms for Projected Clustering". It
    sees only the objects' means, and compares columns in their own units.

    Parameters
    ----------
    data : UncertainData or (n, d) array
        Distances leave out missing values. Constant columns are never relevant, unless all are.
    k : int
        The number of clusters, at most 1,000. One that gets no objects is left out of the result.
    average_dimensions : float
        The average number of columns in a cluster. From 2 on, each cluster has at least two.
    random_state : int or Generator, optional
    n_threads : int, optional
    progress : bool or callable, optional

    Returns
    -------
    ProclusResult
    """
    data = as_data(data, n_threads=n_threads)
    k = _checks.integer("k", k, 1, min(len(data), _MAX_CLUSTERS))
    average = _checks.number("average_dimensions", average_dimensions, 1, data.shape[1])
    with running("proclus", random_state, n_threads, progress) as run:
        labels, centers, dimensions, radii = _core.proclus.fit(
            data._objects, k, round(k * average), run
        )
    if periods := data._schema.periods:
        centers = periods.within(centers)
    names = data.feature_names
    clusters = tuple(
        ProclusCluster(
            rows,
            np.broadcast_to(1.0, len(rows)),
            np.array(own, dtype=np.int64),
            tuple(names[j] for j in own),
            center[own],
            radius,
        )
        for rows, own, center, radius in zip(
            members_of(labels, n_threads), dimensions, centers, radii, strict=True
        )
    )
    return ProclusResult(clusters, labels, data._schema)
