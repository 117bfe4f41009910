"""`gaussian_mixture`, with its passes over all rows handed to Dask."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._data.constructors import Columns
from .._data.pairing import ErrorRule
from .._mixture.gaussian import MAX_ITER, TOL, fitted_fields
from .._mixture.options import Options, label_sizes, object_weights, weighted
from .._progress import progress_callback
from .._run import running
from .._types import Floats, Ints, Progress, RandomState
from ._catalogue import Catalogue
from ._reader import Block, DaskFrame, Keywords, Reader
from ._results import DaskGaussianMixtureResult


def _weight(block: Block) -> float:
    return float(object_weights(block.data, block.weights).sum())


def _sums(model: _core.mixture.Model, block: Block) -> _core.mixture.Sums:
    return model.sums(weighted(block.data, block.weights), _core.Run(threads=1))


def _sizes(model: _core.mixture.Model, k: int, block: Block) -> Ints | Floats:
    labels = model.label(block.data._objects, _core.Run(threads=1))[0]
    return label_sizes(labels, block.weights, k)


def gaussian_mixture(
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    *,
    n_components: int | None = None,
    covariance: str = "auto",
    shrinkage: float | str = "auto",
    init: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    n_init: int | str = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    sample_weight: Hashable | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **keywords: Unpack[Keywords],
) -> DaskGaussianMixtureResult:
    """Fit a Gaussian mixture to the true values, through each row's own errors.

    This is `usc_native.gaussian_mixture`: given the same seed, it searches the same sample and runs
    EM on the same sums. It reads the frame five times, and once more for each step of EM.

    Parameters
    ----------
    frame : Dask DataFrame
    values, errors, correlations, confidence, lower, upper, probability, ids, missing
        As for `UncertainData.from_frame`. With none of them, every column holds exact values.
    n_components, covariance, shrinkage, init, n_init, max_iter, tol, random_state
        As for `usc_native.gaussian_mixture`.
    sample_weight : name, optional
        The column that says how many objects each row stands for.
    n_threads : int, optional
        For the search in the sample, which runs in this process. Each Dask task uses one thread.
    progress : bool or callable, optional
        Counts the passes over the frame.

    Returns
    -------
    DaskGaussianMixtureResult

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> points = np.random.default_rng(0).normal(np.arange(900)[:, None] % 3 * [9, 5])
    >>> gaussian_mixture(dd.from_array(points), random_state=0).sizes.tolist()
    [300, 300, 300]
    """
    options = Options.checked(n_components, covariance, shrinkage, init, n_init, max_iter, tol)
    reader = Reader.of(frame, values, errors, keywords).with_weight(frame, sample_weight)
    size = options.search_size(len(reader.layout.values))
    title = "gaussian_mixture"
    with (
        running(title, random_state, n_threads, False) as run,
        progress_callback(title, progress) as report,
    ):
        catalogue = Catalogue(frame, reader, report)
        sample = catalogue.survey(size, run.seed, stacklevel=4)
        total = catalogue.total(_weight)
        rows, weights = np.arange(len(sample)), object_weights(sample, catalogue.sample_weights)
        settings = options.for_core(sample, rows, weights, total)
        usable = np.flatnonzero(weights)
        rows, weights = rows[usable], weights[usable]
        objects = weighted(sample, catalogue.sample_weights)
        start, bics = _core.mixture.start(objects, rows, weights, total, settings, run)
        fit = start.refined_by(
            lambda model: catalogue.total(partial(_sums, model)), options.max_iter, options.tol
        )
        fields = fitted_fields(fit, bics, options, total, sample._schema)
        sizes = catalogue.total(partial(_sizes, fit[0], len(fields["weights"])))
        catalogue.finish()
    return DaskGaussianMixtureResult(
        **fields,
        _n_threads=n_threads,
        n_objects=len(catalogue),
        sizes=sizes,
        _reader=catalogue.reader,
    )
