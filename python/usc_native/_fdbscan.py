"""Density-based clustering."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _core
from ._centers.arguments import weights
from ._data import DataLike, Schema, UncertainData, arguments, as_data
from ._frozen import Frozen
from ._result import Result
from ._run import running
from ._tables import object_table
from ._types import Bools, Ints, Progress, RandomState


@dataclass(frozen=True, eq=False, repr=False)
class DensityResult(Frozen, Result):
    """Clusters of any shape, and the noise between them.

    Attributes
    ----------
    labels : array of int
        Each object's cluster, or -1 for noise. Clusters are numbered by their first core object.
    core : array of bool
        Whether each object has at least `min_samples` neighbours.
    """

    labels: Ints
    core: Bools
    _schema: Schema

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def to_frame(self) -> Any:
        """A frame with a row per object."""
        return object_table(self._schema, {"label": self.labels, "core": self.core})

    def __repr__(self) -> str:
        core, noise = np.count_nonzero(self.core), np.count_nonzero(self.labels < 0)
        return (
            f"DensityResult({self.n_clusters:,} clusters; {core:,} core, "
            f"{len(self.labels) - core - noise:,} border and {noise:,} noise objects)"
        )


def fdbscan(
    data: DataLike,
    eps: float,
    *,
    min_samples: int = 5,
    threshold: float = 0.5,
    sample_weight: ArrayLike | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> DensityResult:
    """DBSCAN in which objects are neighbours if they are probably close.

    After Kriegel and Pfeifle, "Density-Based Clustering of Uncertain Data". On precise points it is
    DBSCAN. An object that is not core joins the core neighbour whose mean is nearest.

    Parameters
    ----------
    data : UncertainData or (n, d) array
        An object with a missing value is close to no other, and a warning counts such objects.
    eps : float or Quantity
        The largest Euclidean distance that counts as close.
    min_samples : int
        How many neighbours, itself included, make an object core.
    threshold : float
        Two objects are neighbours if they are present and close with at least this probability.
        It is exact for samples, and estimated to about 0.01 for continuous pdfs.
    sample_weight : (n,) array, optional
        How many neighbours each object counts as, for itself too, as in scikit-learn's DBSCAN.
    random_state : int or Generator, optional
        Seeds that estimate.
    n_threads : int, optional
    progress : bool or callable, optional

    Returns
    -------
    DensityResult

    Examples
    --------
    >>> fdbscan([[0.0], [0.4], [0.8], [5.0]], eps=0.5, min_samples=3).labels
    array([ 0,  0,  0, -1])
    """
    data = as_data(data, n_threads=n_threads)
    eps = _checks.number("eps", arguments.length(data._schema, "eps", eps), 0, exclude_low=True)
    min_samples = _checks.integer("min_samples", min_samples, 1)
    threshold = _checks.number("threshold", threshold, 0, 1, exclude_low=True)
    counts = weights(sample_weight, data)
    _warn_of_missing_values(data)
    with running("fdbscan", random_state, n_threads, progress) as run:
        labels, core = _core.density.fdbscan(
            data._objects, eps, min_samples, threshold, counts, run
        )
    return DensityResult(labels, core, data._schema)


def _warn_of_missing_values(data: UncertainData) -> None:
    if not np.isnan(data.mean.min()):
        return
    missing = np.isnan(data.mean)
    worst = data.feature_names[int(missing.sum(axis=0).argmax())]
    warnings.warn(
        f"values are missing in {missing.any(axis=1).sum():,} of {len(data):,} objects, most often "
        f"in column {worst!r}; those objects have no distance to others, and so no neighbours",
        stacklevel=3,
    )
