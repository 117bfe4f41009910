"""Reads a table's values together with their errors, bounds and limits."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from .._types import Floats
from .assumptions import Sides
from .cells import Cells, errors_of, read_cells, side_by_side
from .limit_columns import with_limits
from .pairing import LIMITS_REMEDY, Pairing, Source
from .row_errors import RowValueError
from .table import Table, interleave, refuse_cell, require_finite

SENTINEL_REMEDY = "if that number stands for no value, list it in missing="


class _Measured(NamedTuple):
    """One column's values and their distances to the ends of their error bars."""

    value: NDArray[Any]
    below: NDArray[Any]
    above: NDArray[Any]


def _bounds(table: Table, source: Source, value: Hashable, argument: str) -> NDArray[Any]:
    if isinstance(source, float):
        return np.array([source])
    cells = table.numbers(source, argument)
    return table.in_unit_of(value, source, cells).astype(np.float64, copy=False)


def _with_errors(table: Table, pairing: Pairing, given: Cells) -> _Measured:
    """The columns, unchecked."""
    value = given.numbers
    if given.ufloats is not None:
        errors = errors_of(given.ufloats)
        refuse_cell(
            pairing.value, errors, np.isinf(errors), "must have finite errors", "correct it"
        )
        if given.limits is not None:
            errors[given.limits != 0] = np.nan
        return _Measured(value, errors, errors)

    def side(source: Source) -> NDArray[Any]:
        if source is None or isinstance(source, float):
            return np.broadcast_to(source or 0.0, value.shape)
        cells = table.unchecked_numbers(source, "errors")
        return table.in_unit_of(pairing.value, source, cells, differences=True)

    below = side(pairing.low)
    return _Measured(value, below, below if pairing.high == pairing.low else side(pairing.high))


def _refuse_bad_cell(table: Table, pairings: Sequence[Pairing]) -> NoReturn:
    """Name the place of the infinity or negative error that is known to be there."""
    remedy = f"{SENTINEL_REMEDY}; if minus errors carry their sign, pass their absolute values"
    for pairing in (p for p in pairings if not p.bounds):
        require_finite(pairing.value, value_cells(table, pairing.value).numbers)
        for source in () if pairing.exact else (pairing.low, pairing.high):
            if isinstance(source, float):
                continue
            errors = table.numbers(source, "errors")
            refuse_cell(source, errors, errors < 0, "holds errors and must be zero or more", remedy)
    raise ValueError("the errors or bounds are too wide for float64; rescale them")


def _refuse_limits_as_bounds(pairing: Pairing, value: Floats, low: Floats, high: Floats) -> None:
    """A floor or a ceiling that is meant for the limits would also stretch each detection to it."""
    if isinstance(pairing.low, float) == isinstance(pairing.high, float):
        return
    side, other = ("lower", high) if isinstance(pairing.low, float) else ("upper", low)
    measured, bounded = ~np.isnan(value), ~np.isnan(other)
    spoiled = measured if (bounded & ~measured).any() else measured & ~bounded
    if spoiled.any():
        raise RowValueError(
            f"the one {side} bound of column {pairing.value!r} would also spread out its measured "
            "value",
            int(np.argmax(spoiled)),
            f"; {LIMITS_REMEDY}, with errors=. If it is meant to, give the bound as a column",
        )


def _with_bounds(table: Table, pairing: Pairing, given: Cells) -> _Measured:
    name = pairing.value
    value, low, high = np.broadcast_arrays(
        require_finite(name, given.numbers),
        _bounds(table, pairing.low, name, "lower"),
        _bounds(table, pairing.high, name, "upper"),
    )
    if given.limits is None:
        _refuse_limits_as_bounds(pairing, value, low, high)
    else:
        low, high = (np.where(given.limits, np.nan, ends) for ends in (low, high))
    remedy = f"bounds are ends, not distances from the value, and {SENTINEL_REMEDY}"
    refuse_cell(pairing.high, high, high < low, f"must be at least {pairing.low!r}", remedy)
    rule = f"must lie between {pairing.low!r} and {pairing.high!r}"
    refuse_cell(name, value, (value < low) | (value > high), rule, remedy)
    value = np.where(np.isnan(value), low + (high / 2 - low / 2), value)
    return _Measured(value, value - low, high - value)


class Measurements(NamedTuple):
    """New matrices. Errors that were not given are NaN."""

    location: Floats
    # None if all values are exact.
    below: Floats | None = None
    # None if the errors are symmetric.
    above: Floats | None = None
    limits: Sides | None = None
    ufloats: NDArray[Any] | None = None


def value_cells(table: Table, name: Hashable) -> Cells:
    return read_cells(table.column(name, "values"), table.sentinels)


def _values(table: Table, pairing: Pairing) -> Cells:
    name = pairing.value
    constant = isinstance(pairing.low, float) and isinstance(pairing.high, float)
    if name not in table and pairing.bounds and not constant and not pairing.limits:
        return Cells(np.array([np.nan]))
    cells = with_limits(table, name, value_cells(table, name), pairing.limits)
    if cells.ufloats is not None and not pairing.exact:
        raise ValueError(
            f"column {name!r} holds numbers with errors of their own; give it no errors or bounds"
        )
    return cells


def measurements(table: Table, pairings: Sequence[Pairing]) -> Measurements:
    cells = [_values(table, p) for p in pairings]
    limits = side_by_side([x.limits for x in cells], 0)
    ufloats = side_by_side([x.ufloats for x in cells], None)
    if limits is ufloats is None and all(p.exact for p in pairings):
        names = [p.value for p in pairings]
        return Measurements(table.joined(names, [x.numbers for x in cells], "values"))
    columns = [
        (_with_bounds if p.bounds else _with_errors)(table, p, x)
        for p, x in zip(pairings, cells, strict=True)
    ]
    symmetric = all(
        c.below is c.above or np.array_equal(c.below, c.above, equal_nan=True) for c in columns
    )
    values, below, above = (list(part) for part in zip(*columns, strict=True))
    del cells, columns
    # Each list may hold converted copies, so it is dropped as soon as it has been used.
    matrices = []
    for part in (values, below) if symmetric else (values, below, above):
        matrices.append(interleave(part))
        part.clear()
    if any(np.isinf(x).any() for x in matrices) or any((x < 0).any() for x in matrices[1:]):
        _refuse_bad_cell(table, pairings)
    return Measurements(
        matrices[0], matrices[1], None if symmetric else matrices[2], limits, ufloats
    )
