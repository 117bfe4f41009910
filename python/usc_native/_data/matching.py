"""Matches the rows or the columns of one argument to those of another, by their labels."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable, Sequence
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._text import listing
from .._types import Ints

_BY_POSITION = "give it the same labels, or pass its to_numpy() to pair them by position"


def is_a(source: object, library: str, *classes: str) -> bool:
    """`isinstance`, without importing the library."""
    module = sys.modules.get(library)
    if module is None or type(source) in (np.ndarray, list, float):
        return False
    return any(isinstance(source, getattr(module, name, ())) for name in classes)


def row_labels(source: Any) -> Any:
    """The pandas index along the first axis of a Series, a frame or a DataArray, or None."""
    if is_a(source, "pandas", "Series", "DataFrame"):
        return source.index
    if is_a(source, "xarray", "DataArray") and source.ndim:
        return source.indexes.get(source.dims[0])
    return None


def is_default(index: Any) -> bool:
    """Whether these are the labels 0, 1 and so on, which pandas gives to what has none."""
    return is_a(index, "pandas", "RangeIndex") and index.equals(type(index)(len(index)))


def _shown(labels: Sequence[object]) -> str:
    return listing([repr(label) for label in labels], 5)


def row_order(name: str, own: Any, model: str, index: Any, ids: Any = None) -> Ints | None:
    """Where the model's rows are among the labels `own`. None if they pair by position.

    The model's rows are known by a pandas `index`, by `ids`, by both or by neither.
    """
    if own is None or (index is not None and own.equals(index)):
        return None
    wanted = index
    if ids is not None and not is_default(own):
        named = ids_as_index(ids)
        if own.equals(named):
            return None
        # Ids that share no label with `own` are not what it is labelled by.
        found = named.isin(own) if named.nlevels == own.nlevels else np.zeros(1, dtype=bool)
        if found.all() if index is not None else found.any():
            wanted = named
    if wanted is None:
        return None
    for title, labels in ((name, own), (model, wanted)):
        if not labels.is_unique:
            raise ValueError(
                f"{name} has other row labels than {model}, and they cannot be matched because "
                f"{title} repeats {_shown(labels[labels.duplicated()].unique().tolist())}; "
                f"{_BY_POSITION}"
            )
    if own.nlevels > 1 and None not in own.names and set(own.names) == set(wanted.names):
        own = own.reorder_levels(wanted.names)
    same_depth = own.nlevels == wanted.nlevels
    order: Ints = own.get_indexer(wanted) if same_depth else np.full(len(wanted), -1)
    if (order < 0).any():
        raise ValueError(
            f"{name} has no row labelled {_shown(wanted[order < 0].tolist())}, which {model} has; "
            f"{_BY_POSITION}"
        )
    return order


def ids_as_index(ids: NDArray[Any]) -> Any:
    import pandas as pd

    if fields := ids.dtype.names:
        return pd.MultiIndex.from_arrays([ids[field] for field in fields], names=fields)
    # Only from a list does pandas make a MultiIndex of tuples.
    return pd.Index(ids.tolist() if ids.dtype == object else ids)


def _stems(names: Sequence[str]) -> list[str]:
    """The names without the beginning and the ending that they all share."""
    start, end = (len(commonprefix([x[::way] for x in names])) for way in (1, -1))  # noqa: RUF071
    return [x[start : len(x) - end] for x in names]


def column_order(
    name: str,
    own: Sequence[Hashable] | None,
    model: str,
    wanted: Sequence[Hashable] | None,
    *,
    renamed: bool = False,
) -> list[int] | None:
    """Where the model's columns are among `own`. None if they pair by position.

    Errors and bounds may be `renamed`: "x_error" stands in the place of "x".
    """
    if own is None or wanted is None:
        return None
    have, want = list(map(str, own)), list(map(str, wanted))
    if have == want:
        return None
    places, counts = {label: j for j, label in enumerate(have)}, Counter(have)
    if all(counts[label] == 1 for label in want):
        return [places[label] for label in want]
    if renamed and all(places.get(label, j) == j for j, label in enumerate(want)):
        mine, theirs = _stems(have), _stems(want)
        if mine == theirs or sorted(mine) != sorted(theirs):
            return None
    raise ValueError(
        f"{name} has the columns [{_shown(have)}], but {model} has [{_shown(want)}]; "
        "pass the same columns in the same order"
    )
