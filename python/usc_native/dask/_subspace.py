"""`subspace_clustering`, with its passes over all rows handed to Dask."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Unpack

import numpy as np

from .. import _core
from .._data.constructors import Columns
from .._data.pairing import ErrorRule
from .._mixture.options import weighted
from .._progress import progress_callback
from .._run import running
from .._subspace.mixture import checked_options, named, warn_of_limits, warn_of_shares, with_weights
from .._types import Floats, Ints, Progress, RandomState
from ._catalogue import Catalogue
from ._reader import Block, DaskFrame, Keywords, Reader
from ._results import DaskCluster, DaskMixtureResult

# Small clusters are looked for among so many numbers, which this process holds.
_SAMPLE_CELLS = 1 << 23


def _sums(model: _core.subspace.Model, block: Block) -> _core.mixture.Sums:
    return model.sums(weighted(block.data, block.weights), _core.Run(threads=1))


def _counts(model: _core.subspace.Model, block: Block) -> tuple[Ints, Floats, Floats, int]:
    """Each cluster's members, their weight and its expected size; and the rows in none."""
    labels, _, candidates = model.assign(block.data._objects, _core.Run(threads=1))
    members = [rows[degrees >= _core.subspace.member_degree] for rows, degrees in candidates]
    copies = np.ones(len(labels)) if block.weights is None else block.weights
    expected = copies * block.data.probability
    return (
        np.array([len(rows) for rows in members], dtype=np.int64),
        np.array([copies[rows].sum() for rows in members]),
        np.array([degrees @ expected[rows] for rows, degrees in candidates]),
        int(np.count_nonzero(labels < 0)),
    )


def subspace_clustering(
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    *,
    n_clusters: int | None = None,
    min_size: int | None = None,
    sample_weight: Hashable | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
    **keywords: Unpack[Keywords],
) -> DaskMixtureResult:
    """Find the groups of rows that agree in some columns, and which columns those are.

    This is `usc_native.subspace_clustering` on a sample of 2**23 values, or on all if there are
    fewer, refined by sums over all rows. It reads the frame five times at most.

    Parameters
    ----------
    frame : Dask DataFrame
    values, errors, correlations, confidence, lower, upper, probability, ids, missing
        As for `UncertainData.from_frame`. With none of them, every column holds exact values.
    n_clusters, min_size, random_state
        As for `usc_native.subspace_clustering`.
    sample_weight : name, optional
        The column that says how many objects each row stands for.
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
    reader = Reader.of(frame, values, errors, keywords).with_weight(frame, sample_weight)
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
        d = len(reader.layout.values)
        size = max(_SAMPLE_CELLS // (d * d if reader.layout.correlated else d), 1024)
        sample = catalogue.survey(size, run.seed, stacklevel=4)
        # In the sample, a cluster has only its share of the members.
        least = min_size and max(1, min_size * len(sample) // n)
        objects = with_weights(sample, catalogue.sample_weights)
        model = _core.subspace.discover(objects, n_clusters, least, run)
        for _ in range(
            _core.subspace.refinement_passes
            if n > _core.subspace.search_size(n, d, min_size)
            else 0
        ):
            model = model.refined(catalogue.total(partial(_sums, model)))
        members, weights, sizes, unclustered = catalogue.total(partial(_counts, model))
        if ((weights == 0) | (weights < (min_size or 0))).any():
            model = model.without_small(weights.tolist(), min_size or 0)
            members, _, sizes, unclustered = catalogue.total(partial(_counts, model))
        found = model.describe(objects, run)
        catalogue.finish()
    warn_of_limits(model, n_clusters, len(found))
    if not found:
        warn_of_shares(sample.probability, n / len(sample))
    clusters = []
    for own, count, size in zip(found, members.tolist(), sizes.tolist(), strict=True):
        own |= {"size": size, "size_error": own["size_error"] * (n / len(sample)) ** 0.5}
        clusters.append(DaskCluster(**named(own, sample._schema), _members=count))
    return DaskMixtureResult(  # type: ignore[call-arg]
        clusters=tuple(clusters),
        _schema=sample._schema,
        _model=model,
        _n_threads=n_threads,
        n_objects=n,
        n_unclustered=unclustered,
        _reader=catalogue.reader,
    )
