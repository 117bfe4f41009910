"""The one path from a public method to the core and back."""

from __future__ import annotations

import warnings
from collections.abc import Hashable

import numpy as np

from .. import _checks, _core
from .._data import DataLike, UncertainData, as_data
from .._data.matching import is_default
from .._data.pdfs import Discrete
from .._run import running
from .._types import Ints, Progress, RandomState
from . import arguments, constraints
from .infeasible import infeasible
from .result import CenterResult

_MOST_CENTERS, _MOST_COORDINATES = 10**6, 10**8
_MOST_EFFORT = 10**6
_GUARANTEED = ("k_center_bicriteria", "k_center_constant_factor")


def _center_names(
    indices: Ints | None, sites: constraints.Sites, data: UncertainData
) -> tuple[Hashable, ...] | None:
    if indices is None:
        return None
    if sites.count:
        names = sites.names
        return names and tuple(None if i < 0 else names[i] for i in indices)
    one_each = not isinstance(data._pdfs, Discrete) or data._pdfs.precise
    schema = data._schema
    named = schema.given_ids is not None or not (schema.index is None or is_default(schema.index))
    return constraints.object_names(schema.take(indices)) if one_each and named else None


def solve(
    method: str,
    data: DataLike,
    k: int,
    *,
    assigned: bool = False,
    metric: str = "euclidean",
    candidates: object = None,
    fixed: object = None,
    max_distance: object = None,
    capacity: object = None,
    demand: object = None,
    sample_weight: object = None,
    n_init: int | str = "auto",
    effort: float = 1,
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
    sites = constraints.Sites.of(candidates, schema, metric)
    if method in _GUARANTEED:
        epsilon = _checks.number("epsilon", epsilon, 1e-6)
        sites = constraints.Sites("locations") if sites.placement == "anywhere" else sites
        if metric == arguments.GIVEN and np.isinf(objects.mean).any():
            raise ValueError(
                f"{method} has no guarantee where a site cannot be reached; use k_center"
            )
    elif epsilon is not None:
        epsilon = _checks.number("epsilon", epsilon, 0)
    starts = arguments.starts(n_init)
    effort = _checks.number("effort", effort, 0, _MOST_EFFORT, exclude_low=True)
    weights = arguments.weights(sample_weight, objects)
    sites, limits = constraints.read(
        objects,
        schema,
        metric,
        sites,
        k,
        assigned=assigned,
        fixed=fixed,
        max_distance=max_distance,
        capacity=capacity,
        demand=demand,
    )
    with running(method, random_state, n_threads, progress) as run:
        fit = _core.centers.solve(
            _core.centers.Method.__members__[method],
            objects._objects,
            k,
            assigned,
            _core.centers.Metric.__members__[metric],
            _core.centers.Placement.__members__[sites.placement],
            sites.places,
            starts,
            effort,
            certify,
            epsilon,
            weights,
            limits,
            run,
        )
    if isinstance(fit, tuple):
        raise infeasible(schema, k, *fit)
    cost, standard_error = fit["cost"]
    indices = None if sites.placement == "anywhere" else fit["center_indices"]
    scale = arguments.core_scale(schema, metric)
    listed = None
    if indices is not None and sites.places is not None:
        indices = np.where(indices < sites.count, indices, -1)
        listed = None if isinstance(candidates, str) else sites.places[: sites.count] / scale
    result = CenterResult(
        centers=fit["centers"][:, 0].astype(np.int64)
        if metric == arguments.GIVEN
        else arguments.within_periods(schema, fit["centers"] / scale),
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
        loads=fit["loads"],
        center_names=_center_names(indices, sites, objects),
        _distances=fit["distances"],
        _weights=weights,
        _candidates=listed,
        _schema=schema,
        _obstacle=fit["obstacle"],
    )
    if result.epsilon_proved is False:
        known = result._quality() or "nothing"
        warnings.warn(
            f"{method}: {result._shortfall()}; what is known: {known}", RuntimeWarning, stacklevel=3
        )
    return result
