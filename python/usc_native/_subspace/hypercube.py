"""Günnemann, Kremer and Seidl's "Subspace Clustering for Uncertain Data"."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks, _core
from .._data import DataLike, Schema, UncertainData, arguments, as_data, wrapping
from .._data.arrays import refuse
from .._run import running
from .._types import Floats, Ints, Progress, RandomState
from .result import SubspaceCluster, SubspaceResult


@dataclass(frozen=True, eq=False, repr=False)
class HypercubeCluster(SubspaceCluster):
    """The objects that are near a medoid in some columns.

    Attributes
    ----------
    medoid : int
        The row of the object at the center. Its degree is 1, as is that of its exact copies.
    support : float
        The sum of the degrees.
    quality : float
        ``support * (1 / beta) ** len(dimensions)``, or infinity if no float holds that.
    log_quality : float
        Its natural logarithm, which is always finite.
    """

    medoid: int
    support: float
    quality: float
    log_quality: float

    def _figures(self) -> dict[str, float]:
        return {"medoid": self.medoid, "support": self.support, "quality": self.quality}


@dataclass(frozen=True, eq=False, repr=False)
class HypercubeResult(SubspaceResult[HypercubeCluster]):
    """The clusters of `hypercube_clustering`, in the order found.

    Attributes
    ----------
    exhaustive : bool
        False if a search stopped at `max_subspaces`, so that a medoid may have a better subspace
        than the one reported.
    """

    exhaustive: bool
    _model: _core.hypercube._Model
    _cubes: tuple[_core.hypercube._Cube, ...]
    _seed: int
    _n_threads: int | None
    # Where the cubes count each column that wraps from.
    _origins: Floats

    _if_empty = "No cluster has enough support. Raise width, or lower min_support."

    def _membership(self, data: UncertainData) -> Floats:
        with running("membership", self._seed, self._n_threads, False) as run:
            objects = _turned(data, self._origins)
            return _core.hypercube.membership(objects, self._model, self._cubes, run)

    def _predict(self, data: UncertainData) -> Ints:
        with running("predict", self._seed, self._n_threads, False) as run:
            objects = _turned(data, self._origins)
            return _core.hypercube.predict(objects, self._model, self._cubes, run)


def hypercube_clustering(
    data: DataLike,
    width: ArrayLike | Mapping[str, float],
    *,
    support: Literal["expectation", "min_prob", "exact"] = "exact",
    partition: bool = False,
    distinct: bool = True,
    beta: float = 0.25,
    min_support: float = 0.07,
    min_prob: float = 0.5,
    eps_prob: float = 0.1,
    n_samples: int = 10,
    search: Literal["auto", "apriori", "depth_first"] = "auto",
    max_subspaces: int = 10_000_000,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> HypercubeResult:
    """Find groups of objects that are probably within `width` of a medoid in some columns.

    This is the method of Günnemann, Kremer and Seidl, "Subspace Clustering for Uncertain Data".
    Each round draws medoids, and reports the medoid and subspace of highest quality. If you do
    not know a width, use `subspace_clustering`.

    Parameters
    ----------
    data : UncertainData or (n, d) array
    width : float, (d,) array, dict or pandas.Series
        How far from the medoid a member may be, to either side, in each column's own unit. A dict
        or Series is matched by name, and must name every column. Quantities are converted.
    support : {"exact", "min_prob", "expectation"}
        What an object adds to a cluster: its probability of being near the medoid; 1 if that
        probability is at least `min_prob`; or 1 if its mean is near the medoid's mean.
    partition : bool
        Whether the members of a cluster are withheld from later ones.
    distinct : bool
        Whether to drop a cluster that repeats an earlier one. False is the published behaviour.
    beta : float in (0, 1]
        One more dimension is worth it if the cluster keeps this share of its support.
    min_support : float or int
        The least support of a cluster: a float is a share of the objects, and an int a count.
    min_prob : float in (0, 1]
        The probability that a member needs, for ``support="min_prob"``.
    eps_prob : float in [0, 1]
        The probability that a member needs, for ``support="exact"``.
    n_samples : int
        How many samples stand for each object, up to 2,048. Given samples are used as they are if
        there are no more than that.
    search : {"auto", "depth_first", "apriori"}
        All give the same clusters. "auto" is "depth_first"; the paper's "apriori" visits every
        subset of a cluster's columns.
    max_subspaces : int
        The work limit: how many subspaces one search around a medoid may measure. On reaching it,
        the search keeps its best so far, later searches get less, and a warning says so.
    random_state : int or numpy.random.Generator, optional
    n_threads : int, optional
        The result does not depend on it.
    progress : bool or callable, optional

    Returns
    -------
    HypercubeResult

    Examples
    --------
    >>> points = [[0, 10], [1, 50], [2, 90], [40, 30], [80, 70]]
    >>> result = hypercube_clustering(points, width=2, min_support=3, random_state=0)
    >>> result.labels
    array([ 0,  0,  0, -1, -1])
    """
    data = as_data(data, n_threads=n_threads)
    thresholds = {
        "expectation": 1.0,
        "min_prob": _checks.number("min_prob", min_prob, 0, 1, exclude_low=True),
        "exact": _checks.number("eps_prob", eps_prob, 0, 1),
    }
    model = (
        _widths(data._schema, width),
        _checks.choice("support", support, thresholds),
        thresholds[support],
        _checks.integer("n_samples", n_samples, 1, _core.hypercube.max_samples),
        _checks.flag("partition", partition),
    )
    beta = _checks.number("beta", beta, 0, 1, exclude_low=True)
    origins = data._objects.emptiest_places()
    with running("hypercube_clustering", random_state, n_threads, progress) as run:
        found, labels, exhaustive = _core.hypercube.cluster(
            _turned(data, origins),
            model,
            beta,
            _least_support(min_support, len(data)),
            _checks.flag("distinct", distinct),
            _checks.choice("search", search, ("auto", "apriori", "depth_first")) == "apriori",
            _checks.integer("max_subspaces", max_subspaces, 1, 2**63 - 1),
            run,
        )
    if not exhaustive:
        other_search = ', use search="depth_first"' if search == "apriori" else ""
        warnings.warn(
            f"a search stopped at max_subspaces={max_subspaces:,}, so some clusters may not be in "
            f"their best subspaces; raise it{other_search}, narrow the width or raise min_support",
            RuntimeWarning,
            stacklevel=2,
        )
    names = data.feature_names
    clusters = tuple(_cluster(*each, beta, names) for each in found)
    cubes = tuple(each[0] for each in found)
    return HypercubeResult(
        clusters, labels, data._schema, exhaustive, model, cubes, run.seed, n_threads, origins
    )


def _turned(data: UncertainData, origins: Floats) -> _core.data.Objects:
    """An object's draws are seeded by its values, so circles need a zero that turns with them."""
    if data._schema.periods:
        data = data._of(*wrapping.turned(data._pdfs, data._schema, origins))
    return data._objects


def _widths(schema: Schema, width: object) -> Floats:
    if np.isscalar(width):
        width = _checks.number("width", width, 0, exclude_low=True)
    widths = arguments.per_column(schema, "width", width)
    bad = ~(np.isfinite(widths) & (widths > 0))
    refuse("width", widths, bad, "must be above 0 and finite", ["column"])
    return widths


def _least_support(min_support: float, objects: int) -> float:
    if isinstance(min_support, Integral):
        return _checks.integer("min_support", min_support, 1, objects)
    share = _checks.number("min_support, as a share,", min_support, 0, 1, exclude_low=True)
    return share * objects


def _cluster(
    cube: _core.hypercube._Cube,
    objects: Ints,
    degrees: Floats,
    support: float,
    beta: float,
    names: tuple[str, ...],
) -> HypercubeCluster:
    medoid, _, _, dimensions = cube
    shrinkage = beta ** len(dimensions)
    return HypercubeCluster(
        objects,
        degrees,
        np.array(dimensions, dtype=np.int64),
        tuple(names[j] for j in dimensions),
        medoid,
        support,
        support / shrinkage if shrinkage else math.inf,
        math.log(support) - len(dimensions) * math.log(beta),
    )
