"""`subspace_clustering`, with its passes over all rows handed to Dask."""

from __future__ import annotations

from functools import partial
from typing import Unpack

import numpy as np

from .. import _core
from .._data.pairing import ErrorRule
from .._data.uncertain_data import Columns
from .._progress import progress_callback
from .._run import running
from .._subspace.mixture import checked_options, descriptions, warn_if_fewer
from .._types import Floats, Ints, Progress, RandomState
from ._catalogue import Catalogue
from ._reader import Block, DaskFrame, Keywords, Reader
from ._results import DaskCluster, DaskMixtureResult


def _sums(model: _core.subspace.Model, block: Block) -> Floats:
    return model.sums(block.data._objects, _core.Run(threads=1))


def _counts(model: _core.subspace.Model, block: Block) -> tuple[Ints, int]:
    """The size of each cluster, and the number of rows in none."""
    labels, members = model.assign(block.data._objects, _core.Run(threads=1))
    sizes = np.array([len(objects) for objects, _ in members], dtype=np.int64)
    return sizes, int(np.count_nonzero(labels < 0))


def subspace_clustering(
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    *,
    n_clusters: int | None = None,
    min_size: int | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **keywords: Unpack[Keywords],
) -> DaskMixtureResult:
    """Find the groups of rows that agree in some columns, and which columns those are.

    This is `usc_native.subspace_clustering`: given the same seed, it searches the same sample and
    refines by the same sums. It reads the frame five times.

    Parameters
    ----------
    frame : Dask DataFrame
    values, errors, correlations, confidence, lower, upper, probability, ids, missing
        As for `UncertainData.from_frame`. With none of them, every column holds exact values.
    n_clusters, min_size, random_state
        As for `usc_native.subspace_clustering`.
    n_threads : int, optional
        For the search in the sample, which runs in this process. Each Dask task uses one thread.
    progress : bool or callable, optional
        Counts the passes over the frame.

    Returns
    -------
    DaskMixtureResult

    Examples
    --------
    >>> import dask.dataframe as dd
    >>> from usc_native.datasets import make_uneven_errors
    >>> data, hidden = make_uneven_errors(n_clusters=3, wide=0, random_state=0)
    >>> len(subspace_clustering(dd.from_array(data.mean), random_state=0).clusters)
    3
    """
    reader = Reader.of(frame, values, errors, keywords)
    # Once before the frame is read, and again when its length is known.
    checked_options(n_clusters, min_size, 2**63)
    title = "subspace_clustering"
    with (
        running(title, random_state, n_threads, False) as run,
        progress_callback(title, progress) as report,
    ):
        catalogue = Catalogue(frame, reader, report)
        n = len(catalogue)
        n_clusters, min_size = checked_options(n_clusters, min_size, n)
        size = _core.subspace.search_size(n, len(reader.layout.values), min_size)
        sample = catalogue.survey(size, run.seed, stacklevel=4)
        model = _core.subspace.discover(sample._objects, n, n_clusters, min_size, run)
        for _ in range(_core.subspace.refinement_passes if size < n else 0):
            model = model.refined(catalogue.total(partial(_sums, model)))
        sizes, unclustered = catalogue.total(partial(_counts, model))
        model = model.without_small(sizes.tolist(), min_size or 1)
        found = descriptions(model, sample._schema)
        if len(found) < len(sizes):
            sizes, unclustered = catalogue.total(partial(_counts, model))
        catalogue.finish()
    warn_if_fewer(n_clusters, len(found))
    return DaskMixtureResult(  # type: ignore[call-arg]
        clusters=tuple(
            DaskCluster(*own, size)  # type: ignore[call-arg,arg-type]
            for own, size in zip(found, sizes.tolist(), strict=True)
        ),
        _schema=sample._schema,
        _model=model,
        _n_threads=n_threads,
        n_objects=n,
        n_unclustered=unclustered,
        _reader=catalogue.reader,
    )
