"""Converts users' arrays, and refuses bad ones by argument and place."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .. import _checks, _core
from .._types import Bools, Floats, Ints
from .labelled import Labelled, read
from .row_errors import RowValueError

TABLE = ("row", "column")
STACK = ("row", "sample", "column")

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def as_floats(name: str, values: object, *, copy: bool = True) -> Floats:
    """A C-ordered float64 array of pure numbers, with NaN where `values` is masked."""
    return read(name, values, copy=copy).in_units([""], "", differences=False).values


def refuse(
    name: str,
    values: Floats,
    bad: Bools,
    rule: str,
    axes: Sequence[str],
    first_row: int = 0,
    names: Sequence[str] | None = None,
) -> None:
    """Raise for the first value that is `bad`, if there is one. Rows count from `first_row`.

    `names` are those of the last axis.
    """
    if bad.any():
        index = np.unravel_index(np.argmax(bad), bad.shape)
        numbers = (index[0] + first_row, *index[1:])
        places = [f"{axis} {i}" for axis, i in zip(axes, numbers, strict=True)]
        places[-1] += f" ({names[int(index[-1])]!r})" if names else ""
        problem = f"{name} {rule}, but is {values[index]:.10g}"
        if axes[0] == "row":
            raise RowValueError(problem, int(numbers[0]), "".join(f", {x}" for x in places[1:]))
        raise ValueError(f"{problem} at {', '.join(places)}")


def measurements(name: str, values: object, axes: Sequence[str], *, copy: bool = True) -> Floats:
    """An array with these axes, of finite or missing values."""
    array = as_floats(name, values, copy=copy)
    check_measurements(name, array, axes)
    return array


def require_axes(name: str, array: Floats, axes: Sequence[str]) -> None:
    if array.ndim != len(axes):
        expected = ", ".join(f"{axis}s" for axis in axes)
        raise ValueError(f"{name} must have the shape ({expected}), not {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} has no {axes[array.shape.index(0)]}s: its shape is {array.shape}")


def check_measurements(
    name: str, array: Floats, axes: Sequence[str], n_threads: int | None = 1
) -> bool:
    """Refuse what `measurements` does. Return whether no value is missing."""
    require_axes(name, array, axes)
    threads = 0 if n_threads is None else _checks.integer("n_threads", n_threads, 1)
    complete = _core.scan.all_finite(array, _core.Run(0, threads))
    if not complete:
        refuse(name, array, np.isinf(array), "must be finite, or NaN where missing", axes)
    return complete


def measured(name: str, values: object, axes: Sequence[str], *, copy: bool = True) -> Labelled:
    """`measurements`, with their units and labels."""
    given = read(name, values, copy=copy)
    check_measurements(name, given.values, axes)
    return given


def broadcast(name: str, values: object, shape: tuple[int, ...], per_row: str = "") -> Floats:
    """A new array of this shape. `per_row` is the remedy for a flat array of a value per row."""
    array = as_floats(name, values, copy=False)
    try:
        return np.array(np.broadcast_to(array, shape), order="C")
    except ValueError:
        remedy = f"; {per_row}" if per_row and array.shape == shape[:1] else ""
        raise ValueError(
            f"{name} has the shape {array.shape}, which does not fit {shape}{remedy}"
        ) from None


def probabilities(name: str, values: object, shape: tuple[int, ...], axes: Sequence[str]) -> Floats:
    array = broadcast(name, values, shape)
    refuse(name, array, ~((array >= 0) & (array <= 1)), "must be between 0 and 1", axes)
    return array


def row_blocks(rows: int, cells_per_row: int) -> Iterator[slice]:
    """Runs of rows that fit in the cache, so that temporary arrays stay small."""
    step = max(1, 32_768 // cells_per_row)
    return (slice(start, start + step) for start in range(0, rows, step))


def columns_with(cells: NDArray[Any] | None, d: int) -> Bools:
    """Which of the `d` columns, along the last axis, have a cell that is not zero."""
    return (
        np.zeros(d, dtype=bool) if cells is None else np.asarray(cells.reshape(-1, d).any(axis=0))
    )


def row_numbers(rows: object, count: int) -> Ints:
    """The rows picked by a number, a slice, numbers or a mask, in time that follows their count."""
    if isinstance(rows, slice):
        return np.arange(*rows.indices(count), dtype=np.int64)
    picked = np.atleast_1d(np.asarray(rows))
    if isinstance(rows, np.ndarray) and np.any(getattr(rows, "mask", False)):
        if picked.dtype != bool:
            raise ValueError("rows has masked entries, which name no row")
        # A comparison with a masked cell says nothing, whatever lies beneath the mask.
        picked = picked & ~np.asarray(rows.mask)  # type: ignore[attr-defined]
    if picked.ndim != 1:
        raise ValueError(f"rows must be one-dimensional, not of shape {picked.shape}")
    if picked.dtype == bool:
        if len(picked) != count:
            raise IndexError(f"the mask has {len(picked):,} entries, for {count:,} objects")
        return np.flatnonzero(picked)
    if picked.size and picked.dtype.kind not in "iu":
        raise TypeError("UncertainData is indexed by row numbers, a slice or a mask")
    if (outside := (picked < -count) | (picked >= count)).any():
        raise IndexError(f"there is no row {picked[outside][0]} among {count:,} objects")
    return picked.astype(np.int64) % max(count, 1)
