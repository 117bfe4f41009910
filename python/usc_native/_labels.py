"""Reads labels, whatever users or their functions call the clusters."""

from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._data.columns import read_column
from ._data.matching import row_labels
from ._run import running
from ._types import Ints


def _names_a_cluster(label: object) -> bool:
    return not isinstance(label, Real) or float(label) >= 0


def numbered(name: str, clustering: Any) -> Ints:
    """Labels, or a result's, as 0, 1 and so on in sorted order.

    Negative numbers, NaN, nulls and masked cells mean no cluster, and become -1.
    """
    given = (
        clustering
        if row_labels(clustering) is not None
        else getattr(clustering, "labels", clustering)
    )
    shape = np.shape(given)
    if len(shape) != 1:
        if not shape:
            raise TypeError(f"{name} must be a label for each object, not {clustering!r}")
        raise ValueError(f"{name} must be a label for each object, not of shape {shape}")
    _, labels, null, *_ = read_column(name, given)
    if null is None:
        return _ranks(name, labels)
    numbers = np.full(len(labels), -1, dtype=np.int64)
    numbers[~null] = _ranks(name, labels[~null])
    return numbers


def _ranks(name: str, labels: NDArray[Any]) -> Ints:
    if labels.dtype.kind == "i" and labels.max(initial=0) < len(labels):
        # Counting is many times quicker than sorting.
        shifted = np.maximum(labels, -1, dtype=np.int64) + 1
        used = np.bincount(shifted, minlength=1) > 0
        used[0] = False
        ranks: Ints = (np.cumsum(used, dtype=np.int64) - 1)[shifted]
        return ranks
    try:
        if labels.dtype == object:
            known = np.fromiter(map(_names_a_cluster, labels), dtype=bool, count=len(labels))
        else:
            known = labels >= 0 if labels.dtype.kind in "if" else np.ones(len(labels), dtype=bool)
        numbers = np.full(len(labels), -1, dtype=np.int64)
        numbers[known] = np.unique(labels[known], return_inverse=True)[1]
    except TypeError as error:
        raise TypeError(f"{name} must be labels of one kind: {error}") from None
    return numbers


def members_of(labels: Ints, n_threads: int | None = 1) -> list[Ints]:
    """The sorted rows of each label from 0 on."""
    with running("members", 0, n_threads, progress=False) as run:
        rows, offsets = _core.evaluation.members_of(labels, run)
    return [rows[begin:end] for begin, end in pairwise(offsets)]
