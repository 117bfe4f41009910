"""The expected cost of given centers."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks, _core
from .._data import DataLike, as_data
from .._run import running
from .._text import with_spread
from .._types import Progress, RandomState
from . import arguments


class ExpectedCost(float):
    """A cost, which is a float that also says how well it is known."""

    __slots__ = ("_standard_error",)
    _standard_error: float | None

    def __new__(cls, value: float, standard_error: float | None = None) -> ExpectedCost:
        cost = super().__new__(cls, value)
        cost._standard_error = standard_error
        return cost

    @property
    def standard_error(self) -> float | None:
        """None if the cost is exact."""
        return self._standard_error

    @property
    def sampled(self) -> bool:
        """Whether the cost is an estimate."""
        return self._standard_error is not None

    def __reduce__(self) -> tuple[type[ExpectedCost], tuple[float, float | None]]:
        return type(self), (float(self), self._standard_error)

    def __repr__(self) -> str:
        if self._standard_error is None:
            return repr(float(self))
        return f"{with_spread(float(self), self._standard_error)} (sampled)"

    def __str__(self) -> str:
        return str(float(self))


def expected_cost(
    data: DataLike,
    centers: ArrayLike,
    objective: str,
    *,
    labels: ArrayLike | None = None,
    metric: str = "euclidean",
    sample_weight: ArrayLike | None = None,
    n_samples: int | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> ExpectedCost:
    """The cost of centers, averaged over all possible worlds.

    It is exact for points and discrete pdfs. With labels it is also exact for any data under
    ``"means"``, and under ``"median"`` for Gaussians and for Manhattan distance. Otherwise
    continuous pdfs are sampled, as they are for ``"median"`` if one reaches half way round a circle
    from its center. Distances run over the columns that an object has.
    The cost is infinite if an object cannot reach its center.

    Parameters
    ----------
    data : UncertainData or (n, d) array
    centers : (k, d) array
        For data made by ``from_distances``, column numbers. A frame's columns are matched by name,
        and Quantities are converted to the data's units.
    objective : {"means", "median", "center"}
        The sum of squared distances, the sum of distances, or the largest distance.
    labels : (n,) array of int, optional
        Each object's center. Without them an object goes to the nearest, wherever it appears.
        A Series is matched by its index. An object with nothing measured may have -1.
    metric : {"euclidean", "manhattan", "chebyshev", "haversine"}
    sample_weight : (n,) array, optional
        How many copies of each object there are. For the two sums only.
    n_samples : int, optional
        At least how many draws to take from each pdf, if sampling is needed.
    random_state, n_threads, progress
        As for `k_median`.

    Returns
    -------
    ExpectedCost
        A float, with the attributes `sampled` and `standard_error`.

    Examples
    --------
    >>> import usc_native as usc
    >>> data = usc.UncertainData.from_points([[1.0], [3.0]], probability=0.5)
    >>> usc.expected_cost(data, [[0.0]], "center")
    1.75
    """
    objects = as_data(data, distances=True, n_threads=n_threads)
    objective = _checks.choice("objective", objective, ("means", "median", "center"))
    schema = objects._schema
    objects, metric = arguments.measured(objects, metric)
    if metric == arguments.GIVEN:
        columns = arguments.numbers_below("centers", centers, objects.shape[1], "column numbers")
        places = columns.astype(np.float64).reshape(-1, 1)
    else:
        places = arguments.places("centers", centers, schema, metric)
    numbers = None if labels is None else arguments.labels(labels, objects, len(places))
    if sample_weight is not None and objective == "center":
        raise ValueError("sample_weight applies to the sums, 'means' and 'median'")
    weights = arguments.weights(sample_weight, objects)
    draws = 0 if n_samples is None else _checks.integer("n_samples", n_samples, 1)
    with running("expected_cost", random_state, n_threads, progress) as run:
        value, standard_error = _core.centers.expected_cost(
            objects._objects,
            _core.centers.Metric.__members__[metric],
            places,
            numbers,
            _core.centers.Objective.__members__[objective],
            draws,
            weights,
            run,
        )
    return ExpectedCost(value, standard_error)
