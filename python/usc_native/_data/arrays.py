"""Converts users' arrays, and refuses bad ones by argument and place."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .._types import Bools, Floats

TABLE = ("row", "column")
STACK = ("row", "sample", "column")

_Array = TypeVar("_Array", bound=NDArray[Any])


def frozen(array: _Array) -> _Array:
    """A read-only view."""
    view = array.view()
    view.flags.writeable = False
    return view


def as_floats(name: str, values: object, *, copy: bool = True) -> Floats:
    """A C-ordered float64 array, with NaN where `values` is masked."""
    try:
        array = np.asanyarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biufO" or values is None:
        kind = "None" if values is None else "text" if array.dtype.kind in "SUT" else array.dtype
        raise TypeError(f"{name} must hold real numbers, not {kind}")
    try:
        if hasattr(array, "mask") and isinstance(array, np.ma.MaskedArray):
            array = np.ma.filled(array.astype(np.float64), np.nan)
        return (np.array if copy else np.asarray)(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must hold real numbers: {error}") from None


def refuse(name: str, values: Floats, bad: Bools, rule: str, axes: Sequence[str]) -> None:
    """Raise for the first value that is `bad`, if there is one."""
    if bad.any():
        index = np.unravel_index(np.argmax(bad), bad.shape)
        place = ", ".join(f"{axis} {i}" for axis, i in zip(axes, index, strict=True))
        raise ValueError(f"{name} {rule}, but is {values[index]:.10g} at {place}")


def measurements(name: str, values: object, axes: Sequence[str], *, copy: bool = True) -> Floats:
    """An array with these axes, of finite or missing values."""
    array = as_floats(name, values, copy=copy)
    if array.ndim != len(axes):
        expected = ", ".join(f"{axis}s" for axis in axes)
        raise ValueError(f"{name} must have the shape ({expected}), not {array.shape}")
    if array.size == 0:
        raise ValueError(f"{name} has no {axes[array.shape.index(0)]}s: its shape is {array.shape}")
    refuse(name, array, np.isinf(array), "must be finite, or NaN where missing", axes)
    return array


def broadcast(name: str, values: object, shape: tuple[int, ...]) -> Floats:
    """A new array of this shape."""
    array = as_floats(name, values, copy=False)
    try:
        return np.array(np.broadcast_to(array, shape), order="C")
    except ValueError:
        raise ValueError(
            f"{name} has the shape {array.shape}, which does not fit {shape}"
        ) from None


def probabilities(name: str, values: object, shape: tuple[int, ...], axes: Sequence[str]) -> Floats:
    array = broadcast(name, values, shape)
    refuse(name, array, ~((array >= 0) & (array <= 1)), "must be between 0 and 1", axes)
    return array
