"""`k_means` and `k_median`, with their passes over all rows handed to Dask."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import fields, replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from .. import _checks, _core
from .._centers import arguments
from .._centers.result import CenterResult
from .._centers.solve import solve
from .._core.partitioned import Proposal, Survey
from .._data import UncertainData
from .._data.constructors import Columns
from .._data.pairing import ErrorRule
from .._data.pdfs import Discrete
from .._progress import progress_callback
from .._run import running
from .._types import Floats, Ints, Progress, RandomState
from ._catalogue import Catalogue
from ._reader import Block, DaskFrame, Keywords, Reader, Rows
from ._results import DaskCenterResult

_MOST_CENTERS = 10**4


def _own_run(seed: int, block: Block) -> _core.Run:
    """The core numbers each block's objects from 0, so with one seed they would share draws."""
    return _core.Run((seed + block.first_row) % 2**64, 1)


def _weighted(data: UncertainData, weights: Floats | None) -> _core.data.Objects:
    """A sum of distances is linear in each object's probability, so its weight multiplies that."""
    if weights is None:
        return data._objects
    mass = data.probability * weights
    pdfs = replace(data._pdfs, presence=mass)
    return data._of(
        replace(pdfs, weights=mass) if isinstance(pdfs, Discrete) else pdfs, data._schema
    )._objects


def _draw(
    rough: Proposal, known: Survey, seed: int, block: Block
) -> tuple[list[Rows], list[Floats]]:
    objects, run = _weighted(block.data, block.weights), _core.Run(seed, 1)
    rows, weights = _core.partitioned.draw_by_cost(objects, block.first_row, rough, known, run)
    return ([block.rows.take(rows)], [weights]) if len(rows) else ([], [])


def _sums(proposal: Proposal, seed: int, block: Block) -> Floats:
    objects = _weighted(block.data, block.weights)
    return _core.partitioned.step_sums(objects, proposal, _own_run(seed, block))


def _tally(
    proposal: Proposal, seed: int, block: Block
) -> tuple[Ints | Floats, int, Floats, float, list[float]]:
    objects, run = _weighted(block.data, block.weights), _own_run(seed, block)
    labels, loads, cost, error = _core.partitioned.tally(objects, proposal, run)
    sizes = np.bincount(labels + 1, block.weights, len(loads) + 1)[1:]
    return sizes, int(np.count_nonzero(labels < 0)), loads, cost, [] if error is None else [error]


def _require_values(sample: UncertainData, population: int) -> None:
    for j in np.flatnonzero(np.isnan(sample.mean).all(axis=0)):
        raise ValueError(
            f"column {sample.feature_names[j]!r} has no value in {len(sample):,} of the frame's "
            f"{population:,} rows, which the centers are chosen from; leave that column out"
        )


def _in_parts(
    catalogue: Catalogue,
    sample: UncertainData,
    objective: str,
    metric: str,
    k: int,
    starts: int,
    run: _core.Run,
) -> tuple[CenterResult, Ints | Floats, int]:
    """Makes the passes that the core's search asks for.

    The result has no labels. It comes with its sizes, and the number of rows without a label.
    """
    search = _core.partitioned.SearchInParts(
        _weighted(sample, catalogue.sample_weights),
        len(catalogue),
        _core.centers.Objective.__members__[objective],
        _core.centers.Metric.__members__[metric],
        k,
        starts,
        run,
    )
    pieces, weights = catalogue.total(partial(_draw, search.proposal, search.survey, run.seed))
    schema, own_weights = sample._schema, catalogue.sample_weights
    if pieces:
        rows = pd.concat(pieces)
        sample, own_weights = catalogue.reader.read(rows)[0], catalogue.reader.weights(rows)
        _require_values(sample, len(catalogue))
    search.search(_weighted(sample, own_weights), np.concatenate(weights) if pieces else None, run)
    while search.step(catalogue.total(partial(_sums, search.proposal, run.seed))):
        pass
    sizes, unlabelled, loads, cost, errors = catalogue.total(
        partial(_tally, search.proposal, run.seed)
    )
    if own_weights is not None and not sizes.any():
        raise ValueError("sample_weight is zero for all objects; some weight must be above zero")
    result = CenterResult(
        centers=arguments.within_periods(schema, search.proposal.centers),
        labels=np.empty(0, dtype=np.int64),
        loads=loads,
        cost=cost,
        standard_error=math.hypot(*errors) if errors else None,
        k=k,
        objective=objective,
        metric=metric,
        assigned=True,
        solved_on_sample=search.solved_on_sample,
        _schema=schema,
    )
    return result, sizes, unlabelled


def _fit(
    method: str,
    frame: DaskFrame,
    reader: Reader,
    k: int,
    metric: str,
    sample_weight: Hashable | None,
    n_init: int | str,
    random_state: RandomState,
    n_threads: int | None,
    progress: Progress,
) -> DaskCenterResult:
    k = _checks.integer("k", k, 1, _MOST_CENTERS)
    metric = _checks.choice("metric", metric, arguments.METRICS)
    starts = arguments.starts(n_init)
    reader = reader.with_weight(frame, sample_weight)
    with (
        running(method, random_state, n_threads, False) as run,
        progress_callback(method, progress) as report,
    ):
        catalogue = Catalogue(frame, reader, report)
        size = _core.partitioned.sample_size(k, len(reader.layout.values))
        check = partial(arguments.measured, metric=metric)
        sample = catalogue.survey(size, run.seed, stacklevel=5, check=check)
        _require_values(sample, len(catalogue))
        if len(sample) < len(catalogue):
            fit, sizes, unlabelled = _in_parts(
                catalogue, sample, method.removeprefix("k_"), metric, k, starts, run
            )
        else:
            fit = solve(
                method,
                sample,
                k,
                assigned=True,
                metric=metric,
                sample_weight=catalogue.sample_weights,
                n_init=n_init,
                random_state=run.seed,
                n_threads=n_threads,
                progress=False,
            )
            sizes, unlabelled = fit.sizes, fit._unlabelled()
        catalogue.finish()
    shared = {field.name: getattr(fit, field.name) for field in fields(fit)}
    del shared["labels"]
    shared |= {"_distances": None, "_weights": None}
    return DaskCenterResult(
        **shared,
        n_objects=len(catalogue),
        _sizes=sizes,
        _n_unlabelled=unlabelled,
        _reader=catalogue.reader,
    )


def k_means(
    frame: DaskFrame,
    k: int,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    *,
    sample_weight: Hashable | None = None,
    n_init: int | str = "auto",
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **keywords: Unpack[Keywords],
) -> DaskCenterResult:
    """k centers with the least expected sum of squared Euclidean distances.

    The arguments and the method are those of `k_median`.

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> frame = dd.from_dict({"x": [0.0, 2.0, 10.0], "x_error": [1.0, 1.0, 1.0]}, npartitions=2)
    >>> k_means(frame, 2, "x", "{}_error").cost
    5.0
    """
    reader = Reader.of(frame, values, errors, keywords)
    return _fit(
        "k_means",
        frame,
        reader,
        k,
        "euclidean",
        sample_weight,
        n_init,
        random_state,
        n_threads,
        progress,
    )


def k_median(
    frame: DaskFrame,
    k: int,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    *,
    metric: str = "euclidean",
    sample_weight: Hashable | None = None,
    n_init: int | str = "auto",
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **keywords: Unpack[Keywords],
) -> DaskCenterResult:
    """k centers with the least expected sum of distances.

    This is the assigned problem, with centers anywhere. `usc_native.k_median` finds them in a
    weighted sample that favours distant rows, and passes over all rows then refine them. A frame
    that is no larger than the sample gives just the in-memory answer.

    Parameters
    ----------
    frame : Dask DataFrame
    k : int
        Up to 10,000.
    values, errors, correlations, confidence, lower, upper, probability, ids, missing
        As for `UncertainData.from_frame`. With none of them, every column holds exact values.
    periods : optional
        As for `UncertainData.with_period`.
    sample_weight : name, optional
        The column that says how many objects each row stands for.
    metric, n_init, random_state
        As for `usc_native.k_median`.
    n_threads : int, optional
        For the search in the sample, which runs in this process. Each Dask task uses one thread.
    progress : bool or callable, optional
        Counts the passes over the frame.

    Returns
    -------
    DaskCenterResult
    """
    reader = Reader.of(frame, values, errors, keywords)
    return _fit(
        "k_median",
        frame,
        reader,
        k,
        metric,
        sample_weight,
        n_init,
        random_state,
        n_threads,
        progress,
    )
