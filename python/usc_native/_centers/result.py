"""What every method that chooses centers returns."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data import DataLike, Schema, UncertainData, as_data, units
from .._frozen import Frozen
from .._result import Result
from .._run import running
from .._tables import object_table, table
from .._text import Overview, counted, with_spread
from .._types import Floats, Ints
from . import arguments

_SHOWN_CENTERS, _SHOWN_COLUMNS = 12, 6
SHORTFALLS = {
    "budget": "the budget ran out before {} was proved",
    "weak_bound": "{} was not proved, as no lower bound for this problem is tight enough",
    "sampling": "{} was not proved, as the allowance for sampling the pdfs is too large",
    "not_metric": "{} was not proved, as the distances break the triangle inequality",
    "range": "{} was not proved, as a float cannot hold the cost; rescale the data",
}
# Bounds are lowered by about this share, to allow for rounding.
_ROUNDING = 1e-8


def _rounded_up(value: float, digits: int) -> str:
    """A claim must not get stronger by being shortened."""
    step = 10.0 ** (math.floor(math.log10(value)) - digits + 1)
    return f"{math.ceil(value / step) * step:.12g}"


def _as_column(names: tuple[Hashable, ...], labels: Ints) -> NDArray[Any]:
    """The name for each label, and None for -1."""
    if labels.min() >= 0 and set(map(type, names)) == {int}:
        # NumPy would make floats of a mix of small integers and those that need all 64 bits.
        integers = np.array(names)
        if integers.dtype.kind in "iu":
            return integers[labels]
    return np.fromiter((*names, None), dtype=object)[labels]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CenterResult(Frozen, Result):
    """Centers, the objects that they serve, and what is known of their quality.

    Attributes
    ----------
    centers : (centers, d) array
        For data made by ``from_distances``, an array of column numbers. Centers repeat if there
        are fewer than k places to put them.
    center_indices : array of int or None
        Each center's row among the candidates. For ``candidates="locations"`` it counts through
        all objects' locations in order. None if centers could be anywhere, and -1 for a fixed
        center that is no candidate.
    center_names : tuple or None
        Each center's name, if the candidates have names.
    loads : array of float
        The expected demand on each center.
    labels : array of int
        Each object's center. Without assignment, the one that would suit it best. -1 if nothing
        of the object was measured.
    cost : float
        The expected cost over all possible worlds.
    lower_bound : float or None
        No k centers cost less. None unless it was asked for or needed.
    k : int
        The number of centers asked for, to which the bound and the guarantee refer.
    objective : {"means", "median", "center"}
    metric : str
        ``"given"`` for data made by ``from_distances``.
    assigned : bool
        Whether each object keeps one center wherever it appears.
    standard_error : float or None
        That of `cost`, if it had to be estimated by sampling. None if it is exact.
    solved_on_sample : bool
        Whether the centers were chosen on samples of the pdfs. The lower bound then allows three
        standard errors for that, and the guarantee is about the sample.
    epsilon : float or None
    epsilon_proved : bool or None
        Whether the ratio that `epsilon` asked for was proved. If not, the summary says why.
    guarantee : float or None
        From the two guaranteed k-center methods: `cost` is at most this times the best cost of k
        candidates.
    """

    centers: Floats | Ints
    center_indices: Ints | None = None
    labels: Ints
    cost: float
    lower_bound: float | None = None
    k: int
    objective: str
    metric: str
    assigned: bool
    standard_error: float | None = None
    solved_on_sample: bool
    epsilon: float | None = None
    epsilon_proved: bool | None = None
    guarantee: float | None = None
    loads: Floats
    center_names: tuple[Hashable, ...] | None = None
    _schema: Schema
    # Each object's distance from its center.
    _distances: Floats | None = None
    # The objects' weights and, for the map, the candidates if they were given as places.
    _weights: Floats | None = None
    _candidates: Floats | None = None
    # What stood in the way of a proof: a key of `SHORTFALLS`, or "none".
    _obstacle: str = "none"

    @property
    def sampled(self) -> bool:
        """Whether `cost` is an estimate."""
        return self.standard_error is not None

    @property
    def gap(self) -> float | None:
        """``cost / lower_bound - 1``: at most how far from the best possible the cost is."""
        if self.lower_bound is None:
            return None
        if self._obstacle == "range":
            return math.inf
        if self.cost == self.lower_bound:
            return 0.0
        return self.cost / self.lower_bound - 1 if self.lower_bound > 0 else math.inf

    @property
    def sizes(self) -> Ints | Floats:
        """How many objects have each center; with `sample_weight`, the sum of their weights."""
        return np.bincount(self.labels + 1, self._weights, len(self.centers) + 1)[1:]

    def predict(self, data: DataLike, *, n_threads: int | None = None) -> Ints:
        """The center at which each new object's expected cost is least.

        For k-center that is the expected fourth power of the distance, which heeds an object's
        far locations. Distances run over the columns that an object has, and one that has none
        gets -1, as does one that can reach no center. It does not heed `capacity` or
        `max_distance`.
        """
        objects = as_data(data, distances=True, fitted=self._schema, n_threads=n_threads)
        with running("predict", 0, n_threads, False) as run:
            labels = _core.centers.label_objects(*self._core_arguments(objects), run)
        if self.metric == arguments.GIVEN:
            labels[np.isinf(objects.mean[:, self.center_indices]).all(axis=1)] = -1
        return labels

    def distances(self, data: DataLike, *, n_threads: int | None = None) -> Floats:
        """Each object's distance from each center; NaN if nothing of it was measured.

        For an uncertain object this is the average that `predict` takes the least of: the mean for
        k-median, the root mean square for k-means, and the root of the mean fourth power for
        k-center. Except for k-means, continuous pdfs may be averaged over 32 fixed draws.
        """
        objects = as_data(data, distances=True, fitted=self._schema, n_threads=n_threads)
        with running("distances", 0, n_threads, False) as run:
            return _core.centers.distances_to_centers(*self._core_arguments(objects), run)

    def _core_arguments(
        self, objects: UncertainData
    ) -> tuple[_core.data.Objects, _core.centers.Metric, Floats, _core.centers.Objective]:
        if (objects._pdfs.kind == "distances") != (self.metric == arguments.GIVEN):
            fitted = "distances" if self.metric == arguments.GIVEN else "coordinates"
            raise ValueError(f"data must hold {fitted}, as the fitted data did")
        objects, metric = arguments.measured(objects, self.metric)
        centers = self.centers.reshape(len(self.centers), -1)
        return (
            objects._objects,
            _core.centers.Metric.__members__[metric],
            centers * arguments.core_scale(self._schema, metric),
            _core.centers.Objective.__members__[self.objective],
        )

    def to_frame(self) -> Any:
        """A frame with a row per object: its ids, its `label`, its `site` and its `distance`.

        `site` is the name of its center, or else that one's number among the candidates; free
        centers have none. `distance` is the expected one, given that the object is present, and for
        k-means the root mean square. Without assignment it is to the nearest center each time.
        """
        columns: dict[str, Any] = {"label": self.labels}
        if self.center_names is not None:
            columns["site"] = _as_column(self.center_names, self.labels)
        elif self.center_indices is not None:
            columns["site"] = np.append(self.center_indices, -1)[self.labels]
        return object_table(self._schema, columns | {"distance": self._distances})

    def _columns(self, features: int, *, brief: bool = False) -> dict[str, Any]:
        names = () if self.metric == arguments.GIVEN else self._schema.feature_names[:features]
        own: dict[str, Any] = {"center": np.arange(len(self.centers)), "size": self.sizes}
        if not (brief and np.allclose(self.loads, self.sizes, rtol=1e-9)):
            own["load"] = self.loads
        if self.center_indices is not None:
            own["candidate"] = self.center_indices
        if self.center_names is not None:
            own["site"] = _as_column(self.center_names, own["center"])
        columns = {}
        for name, cells in own.items():
            while name in names:
                name += "_"
            columns[name] = cells
        places = self.centers
        if self._schema.standardized:
            middle, spread = self._schema.standardized
            places = places * np.array(spread) + middle
        return columns | {name: places[:, j] for j, name in enumerate(names)}

    def centers_frame(self) -> Any:
        """A frame with a row per center: its `size`, `load`, `candidate`, `site` and place.

        Places are in the units from before any ``standardize``.
        """
        return table(self._schema, self._columns(self._schema.n_features), self._units())

    def _units(self) -> dict[str, units.Unit]:
        if self.metric == arguments.GIVEN or not self._schema.units:
            return {}
        return dict(zip(self._schema.feature_names, self._schema.units, strict=True))

    @property
    def cost_unit(self) -> str | None:
        """The unit of `cost` and `lower_bound`, if the data's columns share one."""
        length = "km" if self.metric == "haversine" else self._schema.common_unit
        return units.squared(length) if self.objective == "means" else length

    def _count(self) -> int:
        return len(self.labels)

    def _unlabelled(self) -> int:
        return int(np.count_nonzero(self.labels < 0))

    def _quality(self) -> str | None:
        gap = self.gap
        best = "the best possible"
        if len(self.centers) > self.k:
            best += f" with {counted(self.k, 'center')}"
        if gap is None:
            return None
        if self._obstacle == "range":
            return "a float cannot hold the cost, so it cannot be compared with the best"
        if gap < -_ROUNDING and len(self.centers) > self.k:
            return f"cheaper than {best}"
        if gap <= _ROUNDING and not self.solved_on_sample:
            return best if len(self.centers) <= self.k else f"at least as cheap as {best}"
        if gap < 1:
            return f"within {_rounded_up(max(100 * gap, 0.001), 2)}% of {best}"
        if math.isfinite(gap):
            return f"at most {_rounded_up(1 + gap, 3)} times {best}"
        return "no bound above zero was found"

    def _shortfall(self) -> str:
        return SHORTFALLS[self._obstacle].format(f"epsilon={self.epsilon:g}")

    def _notes(self) -> list[str]:
        cost = f"{self.cost:.6g}"
        if self.standard_error is not None:
            cost = f"{with_spread(self.cost, self.standard_error)} (sampled)"
        notes = [f"expected cost{f' in {self.cost_unit}' if self.cost_unit else ''}: {cost}"]
        if unlabelled := self._unlabelled():
            notes.insert(0, f"{counted(unlabelled, 'object')} with nothing measured, labelled -1")
        if self.lower_bound is not None:
            allowance = ", allowing three standard errors" if self.solved_on_sample else ""
            notes.append(f"{self._quality()} (lower bound {self.lower_bound:.6g}{allowance})")
        if self.guarantee is not None:
            notes.append(
                f"guarantee: at most {_rounded_up(self.guarantee * (1 - 1e-12), 4)} times the best "
                f"cost of {counted(self.k, 'candidate')}{' on the sample' * self.solved_on_sample}"
            )
        if self.epsilon_proved is False:
            notes.append(self._shortfall())
        elif self.epsilon_proved and self.guarantee is None:
            notes.append(f"epsilon={self.epsilon:g} is proved")
        return notes

    def _overview(self, centers: int, features: int) -> Overview:
        heading = (
            f"CenterResult({'assigned' if self.assigned else 'unassigned'} k-{self.objective}, "
            f"{counted(len(self.centers), 'center')}, {counted(self._count(), 'object')}, "
            f"{self.metric} distance)"
        )
        known = self._units()
        columns = {
            units.titled(name, known.get(name)): cells[:centers]
            for name, cells in self._columns(features, brief=True).items()
        }
        cut = len(self.centers) > centers or self.centers[0].size > features
        return Overview(heading, columns, ["... see summary() for all"] * cut + self._notes())

    def summary(self) -> str:
        """A table of all centers, then the cost and what is proved about it."""
        return self._overview(len(self.centers), self._schema.n_features).text()

    def __repr__(self) -> str:
        return self._overview(_SHOWN_CENTERS, _SHOWN_COLUMNS).text()

    def _repr_html_(self) -> str:
        return self._overview(_SHOWN_CENTERS, _SHOWN_COLUMNS).html()
