"""How much a clustering depends on where uncertain objects really are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _checks, _core
from ._centers import k_median
from ._data import DataLike, Schema, UncertainData, as_data
from ._data.periods import Periods
from ._frozen import Frozen
from ._labels import numbered
from ._progress import progress_callback
from ._result import Result
from ._run import running, seed_from
from ._tables import object_table
from ._text import Overview, counted
from ._types import Bools, Floats, Ints, Progress, RandomState

# Every world is compared with every other, and all their labels are kept.
_MAX_WORLDS = 2000
_MAX_LABELS = 2**30


@dataclass(frozen=True, eq=False, repr=False)
class Representative(Frozen):
    """The clustering of one possible world, which stands for those of similar worlds.

    The distance between two clusterings is the share of objects that change cluster.

    Attributes
    ----------
    labels : array of int
        Numbered like the result's own where clusters match; -1 for noise and absent objects.
    present : array of bool
        Which objects exist in this world, and have some value.
    share : float
        The share of the sampled worlds that are nearest to this representative.
    radius : float
        The largest distance from it to one of those.
    confidence : float
        A 95% lower bound on the probability that the true world's clustering is within `radius`.
    """

    labels: Ints
    present: Bools
    share: float
    radius: float
    confidence: float

    def __repr__(self) -> str:
        return (
            f"Representative(share={self.share:.3g}, radius={self.radius:.3g}, "
            f"confidence={self.confidence:.3g})"
        )


@dataclass(frozen=True, eq=False, repr=False)
class StabilityResult(Frozen, Result):
    """What the clusterings of many possible worlds agree on.

    Attributes
    ----------
    labels : array of int
        Each object's most frequent cluster, or -1 if it is most often noise. The clusters are those
        of the most typical world, to which the others' are matched.
    stability : array of float
        The share of its worlds in which each object has that label; 0 if it was in none.
    representatives : tuple of Representative
        Distinct clusterings that sum up the rest, the most likely first.
    n_worlds : int
    """

    labels: Ints
    stability: Floats
    representatives: tuple[Representative, ...]
    n_worlds: int
    _schema: Schema

    def to_frame(self) -> Any:
        """A frame with a row per object: its ids, `label` and `stability`."""
        return object_table(self._schema, {"label": self.labels, "stability": self.stability})

    def _overview(self) -> Overview:
        heading = (
            f"StabilityResult({counted(len(self.labels), 'object')} in "
            f"{counted(self.n_worlds, 'world')}, mean stability {self.stability.mean():.3g})"
        )
        columns: dict[str, Any] = {"representative": np.arange(len(self.representatives))}
        for name in ("share", "radius", "confidence"):
            columns[name] = np.array([getattr(each, name) for each in self.representatives])
        return Overview(heading, columns)

    def __repr__(self) -> str:
        return self._overview().text()

    def _repr_html_(self) -> str:
        return self._overview().html()


def stability(
    data: DataLike,
    cluster: Callable[[Floats], object],
    *,
    n_worlds: int = 50,
    n_representatives: int = 3,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> StabilityResult:
    """Cluster sampled possible worlds with any function, and report how far they agree.

    The representatives follow Züfle et al., "Representative Clustering of Uncertain Data".

    Parameters
    ----------
    data : UncertainData or (n, d) array
    cluster : callable
        Takes an array with one draw from each object, and returns a label for each row, or a result
        with ``labels``. Negative labels are noise. Objects that are absent from a world, or have
        nothing measured, are left out of its array. Other missing values are NaN. The function's
        own randomness counts as instability, so seed it. A column that wraps is cut at its
        emptiest place, and runs one period on from there; if the data fills the circle, the
        function must use ``with_period`` itself.
    n_worlds : int
        At most 2,000.
    n_representatives : int
        The most to return.
    random_state : int or Generator, optional
    n_threads : int, optional
        For drawing and comparing worlds. `cluster` is called on one world at a time.
    progress : bool or callable, optional
        Counts worlds.

    Returns
    -------
    StabilityResult
    """
    data = as_data(data)
    if not callable(cluster):
        raise TypeError(f"cluster must be a function from an array to labels, not {cluster!r}")
    n_worlds = _checks.integer("n_worlds", n_worlds, 1, min(_MAX_WORLDS, _MAX_LABELS // len(data)))
    count = min(_checks.integer("n_representatives", n_representatives, 1), n_worlds)
    rng = np.random.default_rng(seed_from(random_state))

    periods = data._schema.periods
    cut_open = periods and Periods(periods.lengths, tuple(data._objects.emptiest_places().tolist()))
    worlds = np.empty((n_worlds, len(data)), dtype=np.int32)
    with progress_callback("stability", progress) as report:
        for done, world in enumerate(worlds, 1):
            _cluster_a_world(data, cut_open, cluster, rng, n_threads, world)
            if report:
                report(done, n_worlds)
    with running("comparing worlds", rng, n_threads, progress=False) as run:
        distances = _core.evaluation.world_distances(worlds, run)
        typical = int(distances.sum(axis=1).argmin())
        labels, shares = _core.evaluation.align_and_vote(worlds, typical, run)
    medoids = k_median(
        UncertainData.from_distances(distances),
        count,
        random_state=rng,
        n_threads=n_threads,
        progress=False,
    ).center_indices
    assert medoids is not None
    representatives = _representatives(worlds[medoids], distances[medoids])
    return StabilityResult(labels, shares, representatives, n_worlds, data._schema)


def _cluster_a_world(
    data: UncertainData,
    cut_open: Periods | None,
    cluster: Callable[[Floats], object],
    rng: np.random.Generator,
    n_threads: int | None,
    out: NDArray[np.int32],
) -> None:
    with running("drawing a world", rng, n_threads, progress=False) as run:
        points = _core.data.draw(data._objects, 1, run)[:, 0]
    if cut_open:
        points = cut_open.within(points)
    present = rng.random(len(data)) < data.probability
    if np.isnan(points.min()):
        present &= ~np.isnan(points).all(axis=1)
    if not present.all():
        out[:], points = _core.evaluation.ABSENT, points[present]
    if len(points):
        labels = numbered("what cluster returns", cluster(points))
        if len(labels) != len(points):
            raise ValueError(f"cluster returned {len(labels):,} labels for {len(points):,} rows")
        out[present] = labels


def _representatives(worlds: NDArray[np.int32], distances: Floats) -> tuple[Representative, ...]:
    """From the chosen worlds' labels, and their distances to all worlds."""
    return tuple(
        Representative(
            np.maximum(worlds[each.chosen], -1, dtype=np.int64),
            worlds[each.chosen] != _core.evaluation.ABSENT,
            each.share,
            each.radius,
            each.confidence,
        )
        for each in _core.evaluation.representatives(distances)
    )
