"""The one path from a public method to the core and back."""

from __future__ import annotations

import warnings

import numpy as np

from .. import _checks, _core
from .._data import DataLike, as_data
from .._run import running
from .._types import Progress, RandomState
from . import arguments
from .result import CenterResult

_MOST_CENTERS, _MOST_COORDINATES = 10**6, 10**8
_GUARANTEED = ("k_center_bicriteria", "k_center_constant_factor")


def solve(
    method: str,
    data: DataLike,
    k: int,
    *,
    assigned: bool = False,
    metric: str = "euclidean",
    candidates: object = None,
    n_init: int | str = "auto",
    certify: bool = False,
    epsilon: float | None = None,
    random_state: RandomState,
    n_threads: int | None,
    progress: Progress,
) -> CenterResult:
    objects = as_data(data, distances=True, n_threads=n_threads)
    k = _checks.integer("k", k, 1, min(_MOST_CENTERS, _MOST_COORDINATES // objects.shape[1]))
    assigned, certify = _checks.flag("assigned", assigned), _checks.flag("certify", certify)
    schema = objects._schema
    objects, metric = arguments.measured(objects, metric)
    placement, sites = arguments.placement(candidates, schema, metric)
    if method in _GUARANTEED:
        epsilon = _checks.number("epsilon", epsilon, 1e-6)
        placement = "locations" if placement == "anywhere" else placement
    elif epsilon is not None:
        epsilon = _checks.number("epsilon", epsilon, 0)
    starts = arguments.starts(n_init)
    with running(method, random_state, n_threads, progress) as run:
        fit = _core.centers.solve(
            _core.centers.Method.__members__[method],
            objects._objects,
            k,
            assigned,
            _core.centers.Metric.__members__[metric],
            _core.centers.Placement.__members__[placement],
            sites,
            starts,
            certify,
            epsilon,
            run,
        )
    cost, standard_error = fit["cost"]
    indices = None if placement == "anywhere" else fit["center_indices"]
    result = CenterResult(
        centers=fit["centers"][:, 0].astype(np.int64)
        if metric == arguments.GIVEN
        else fit["centers"] / arguments.core_scale(schema, metric),
        center_indices=indices,
        labels=fit["labels"],
        cost=cost,
        lower_bound=fit["lower_bound"],
        k=k,
        objective=method.split("_")[1],
        metric=metric,
        assigned=assigned,
        standard_error=standard_error,
        solved_on_sample=fit["solved_on_sample"],
        epsilon=epsilon,
        epsilon_proved=fit["epsilon_proved"],
        guarantee=fit["guarantee"],
        _schema=schema,
        _obstacle=fit["obstacle"],
    )
    if result.epsilon_proved is False:
        known = result._quality() or "nothing"
        warnings.warn(
            f"{method}: {result._shortfall()}; what is known: {known}", RuntimeWarning, stacklevel=3
        )
    return result
