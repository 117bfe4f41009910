"""Scores that compare found clusters with hidden ones.

A clustering is a subspace result, or a sequence of clusters. A cluster has ``objects`` and
``dimensions``, or is a pair of them; it covers each (object, dimension) pair, or cell, of those.
Clusters may overlap. Every score lies between 0 and 1. Where both clusterings know their rows'
labels or their columns' names, as results and pandas Series do, they are matched by those.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._data.matching import column_order, ids_as_index, row_labels, row_order
from ._labels import members_of, numbered
from ._subspace.result import SubspaceCluster, SubspaceResult
from ._types import Ints

__all__ = ["class_f1", "clustering_error", "e4sc", "precision_f1", "recall_f1", "rnia"]

Clustering: TypeAlias = (
    SubspaceResult[SubspaceCluster] | Sequence[SubspaceCluster | tuple[ArrayLike, ArrayLike]]
)
_Lists: TypeAlias = tuple[list[Ints], list[Ints]]

_MAX_INDEX = 2**31 - 1


def recall_f1(hidden: Clustering, found: Clustering) -> float:
    """Each hidden cluster's best F1 over cells with any found cluster, averaged; 1 is best.

    It is the measure of "Subspace Clustering for Uncertain Data", and ignores surplus clusters.
    """
    return _core.evaluation.f1_scores(*_arguments(hidden, found)).recall


def precision_f1(hidden: Clustering, found: Clustering) -> float:
    """Each found cluster's best F1 over cells with any hidden cluster, averaged; 1 is best."""
    return _core.evaluation.f1_scores(*_arguments(hidden, found)).precision


def e4sc(hidden: Clustering, found: Clustering) -> float:
    """The harmonic mean of `recall_f1` and `precision_f1`; 1 is best.

    From Günnemann et al., "External Evaluation Measures for Subspace Clustering".
    """
    f1 = _core.evaluation.f1_scores(*_arguments(hidden, found))
    return 2 * f1.recall * f1.precision / (f1.recall + f1.precision) if f1.recall else 0.0


def rnia(hidden: Clustering, found: Clustering) -> float:
    """The share of covered cells that only one clustering covers; 0 is best.

    The relative non-intersecting area of Patrikainen and Meilă, "Comparing Subspace Clusterings".
    A cell counts once for each cluster that covers it. Splitting a cluster does not change it.
    """
    return _core.evaluation.rnia(*_arguments(hidden, found))


def clustering_error(hidden: Clustering, found: Clustering) -> float:
    """The share of covered cells outside the best one-to-one matching of clusters; 0 is best.

    From the same paper as `rnia`. Unlike that, it also counts split and merged clusters.
    """
    return _core.evaluation.clustering_error(*_arguments(hidden, found))


def class_f1(classes: Any, found: Any) -> float:
    """Each class's best F1 over objects with any found cluster, averaged; 1 is best.

    Like `recall_f1` it ignores surplus clusters, so quote their number with it.

    Parameters
    ----------
    classes, found : labels, any result, or sequence of clusters
        Labels may be numbers or text. Negative numbers, NaN and nulls mean no cluster.

    Examples
    --------
    >>> class_f1(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    (first, n_first), (second, n_second) = _groups("classes", classes), _groups("found", found)
    if n_first is not None and n_second is not None and n_first != n_second:
        raise ValueError(f"classes has {n_first:,} objects, but found has {n_second:,}")
    second = _moved(second, _row_order("classes", classes, found))
    one_column = [np.zeros(1, dtype=np.int64)]
    first, second = _renumbered(first, second)
    return _core.evaluation.f1_scores(
        (first, one_column * len(first)), (second, one_column * len(second)), _core.Run()
    ).recall


def _rows(clustering: Any) -> tuple[Any, Any]:
    """The index and the ids of the rows of a result or a Series, where it has them."""
    schema = getattr(clustering, "_schema", None)
    if schema is None:
        return row_labels(clustering), None
    schema = schema.with_row_labels()
    return schema.index, schema.given_ids


def _row_order(name: str, hidden: Any, found: Any) -> Ints | None:
    """The row of `hidden` that each row of `found` is. None if they pair by position."""
    (index, ids), (found_index, found_ids) = _rows(hidden), _rows(found)
    if ids is not None and found_ids is not None:
        # Ids come first: sorting a table often renumbers its index.
        if np.array_equal(ids, found_ids):
            return None
        return row_order(name, ids_as_index(ids), "found", ids_as_index(found_ids))
    if ids is not None and found_index is not None and len(ids) == len(found_index):
        order = row_order("found", found_index, name, index, ids)
        return None if order is None else np.argsort(order)
    return row_order(name, index, "found", found_index, found_ids)


def _column_order(hidden: Any, found: Any) -> Sequence[int] | None:
    own, other = (
        getattr(getattr(x, "_schema", None), "given_names", None) for x in (hidden, found)
    )
    # Columns that were only renamed, as by log10, keep their places.
    return column_order("hidden", own, "found", other, renamed=True)


def _moved(sets: list[Ints], order: ArrayLike | None) -> list[Ints]:
    return sets if order is None else [np.sort(np.take(order, numbers)) for numbers in sets]


def _indices(name: str, values: Any) -> Ints:
    """A set of row or column numbers, sorted."""
    if isinstance(values, np.ma.MaskedArray):
        values = values.compressed()
    array = np.asarray(list(values) if isinstance(values, set | frozenset) else values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(f"{name} must be a list of whole numbers")
    if not (array[1:] > array[:-1]).all():
        array = np.unique(array)
    if array.size and not 0 <= array[0] <= array[-1] <= _MAX_INDEX:
        raise ValueError(f"{name} must be between 0 and {_MAX_INDEX:,}")
    return array.astype(np.int64, copy=False)


def _is_cluster(item: Any) -> bool:
    if hasattr(item, "objects") and hasattr(item, "dimensions"):
        return True
    return (
        isinstance(item, tuple | list)
        and len(item) == 2
        and all(isinstance(part, Iterable) for part in item)
    )


def _lists(name: str, clustering: Any) -> _Lists:
    clusters = getattr(clustering, "clusters", clustering)
    if not (isinstance(clusters, Sequence) and all(map(_is_cluster, clusters))):
        raise TypeError(
            f"{name} must be a subspace result, or a sequence of clusters with objects and "
            "dimensions; class_f1 compares plain labels"
        )
    pairs = [(c.objects, c.dimensions) if hasattr(c, "objects") else c for c in clusters]
    return (
        [_indices(f"the objects of {name}[{i}]", pair[0]) for i, pair in enumerate(pairs)],
        [_indices(f"the dimensions of {name}[{i}]", pair[1]) for i, pair in enumerate(pairs)],
    )


def _renumbered(a: list[Ints], b: list[Ints]) -> tuple[list[Ints], list[Ints]]:
    """Sparse numbers, such as ids, as ranks: the core's memory follows the largest."""
    sets = [s for s in a + b if len(s)]
    if max((s[-1] for s in sets), default=0) <= 8 * sum(map(len, sets)) + 1024:
        return a, b
    used = np.unique(np.concatenate(sets))
    return [np.searchsorted(used, s) for s in a], [np.searchsorted(used, s) for s in b]


def _arguments(hidden: Clustering, found: Clustering) -> tuple[_Lists, _Lists, _core.Run]:
    known, own = _lists("hidden", hidden), _lists("found", found)
    orders = _row_order("hidden", hidden, found), _column_order(hidden, found)
    objects, dimensions = map(_renumbered, known, map(_moved, own, orders))
    return (objects[0], dimensions[0]), (objects[1], dimensions[1]), _core.Run()


def _groups(name: str, clustering: Any) -> tuple[list[Ints], int | None]:
    """The objects of each cluster, and the number of all objects if that is known."""
    if isinstance(clustering, SubspaceResult):
        return _lists(name, clustering)[0], len(clustering.labels)
    if isinstance(clustering, Sequence) and all(map(_is_cluster, clustering)):
        return _lists(name, clustering)[0], None
    labels = numbered(name, clustering)
    return members_of(labels), len(labels)
