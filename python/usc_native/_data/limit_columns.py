"""Reads the columns that say which values are limits, or what the limits are."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Bools, Floats
from .assumptions import Sides
from .cells import NOT_DETECTED, SIGNS, Cells, plain_text, read_cells, refuse_unstated_limits
from .columns import Column
from .pairing import LimitSource, Role
from .row_errors import RowValueError
from .table import Table, refuse_cell

_YES = {"true", "t", "yes", "y"}
# With astronomers' marks for a rough value, and laboratories' for an estimated one.
_NO = {"false", "f", "no", "n", "", "nan", "=", "-", "~", ":", "j"}
_SIDES = SIGNS | dict.fromkeys([*NOT_DETECTED, "u", "uj"], -1) | dict.fromkeys(_NO, 0)


class Tally(NamedTuple):
    """Counts of rows that show a numeric column's role. Those of a table's parts add up."""

    values: int
    # Of those rows, the ones that have a number, and that have 0, 1 or a number short of the value.
    beside: int
    zeros_beside: int
    ones_beside: int
    passed: int
    # Of the rows with no value.
    zeros_alone: int
    ones_alone: int
    # Of all rows, the numbers that are not 0 or 1, and those that are not one digit.
    not_binary: int
    not_codes: int

    @classmethod
    def of(cls, values: Floats, numbers: Floats, side: int) -> Tally:
        valued, given = ~np.isnan(values), ~np.isnan(numbers)
        zeros, ones = numbers == 0, numbers == 1
        masks = (
            *(valued, valued & given, valued & zeros, valued & ones),
            values < numbers if side > 0 else values > numbers,
            *(~valued & zeros, ~valued & ones, given & ~zeros & ~ones),
            given & ((np.abs(numbers) > 9) | (numbers != np.round(numbers))),
        )
        return cls(*(int(np.count_nonzero(mask)) for mask in masks))

    def role(self, limit: LimitSource) -> Role:
        binary = not self.not_binary
        if binary and (self.zeros_beside or (self.zeros_alone and not self.values)):
            return "flags"
        if binary and 0 < self.ones_beside < self.values and not self.ones_alone:
            return "flags"
        if (binary and self.ones_beside and not self.ones_alone) or (
            self.zeros_beside and not self.not_codes
        ):
            raise ValueError(
                f"{limit.argument} names the column {limit.source!r}, whose whole numbers may be "
                "flags or limits. Pass flags as a boolean column, such as frame[name] == 1, and "
                "limits in a column that is empty beside measured values"
            )
        return "thresholds" if self.beside == self.values < 2 * self.passed else "limits"


def _flags(column: Column, side: int) -> Sides | None:
    """The side of each row, if this is a column of booleans or of marks such as "<"."""
    if column.cells.dtype.kind == "b":
        marked = column.cells if column.null is None else column.cells & ~column.null
        return marked.astype(np.int8) * np.int8(side)
    if column.cells.dtype.kind not in "OSUT":
        return None
    cells = column.cells.astype(object)
    if column.null is not None:
        cells[column.null] = ""
    listed, meanings = cells.tolist(), _SIDES | dict.fromkeys(_YES, side)
    # True and 1 are equal, but only one of them is a flag for certain.
    words = {x: plain_text(x).replace(" ", "") for _, x in {(type(x), x) for x in listed}}
    sides = {x: meanings.get(word) for x, word in words.items()}
    if None not in sides.values():
        return np.array([sides[x] for x in listed], dtype=np.int8)
    if any(sides.values()) and not any(map(str.isdigit, "".join(words.values()))):
        row = next(i for i, x in enumerate(listed) if sides[x] is None)
        raise RowValueError(
            f"{column.title} has the unknown flag {listed[row]!r}",
            row,
            "; pass a boolean column, which is true where the value is a limit",
        )
    return None


def _read(table: Table, name: Hashable, limit: LimitSource) -> NDArray[Any]:
    """Sides as int8, or numbers as float64."""
    column = table.column(limit.source, limit.argument)
    flags = _flags(column, limit.side)
    if flags is not None:
        return flags
    numbers = read_cells(column, table.sentinels).numbers.astype(np.float64)
    # An endless limit says nothing.
    numbers[numbers == -limit.side * np.inf] = np.nan
    refuse_cell(limit.source, numbers, np.isinf(numbers), "must be finite", "correct it")
    return table.in_unit_of(name, limit.source, numbers)


def _measured(cells: Cells) -> Floats:
    values = cells.numbers.astype(np.float64)
    return values if cells.limits is None else np.where(cells.limits, np.nan, values)


def tally(table: Table, name: Hashable, cells: Cells, limit: LimitSource) -> Tally | None:
    """None if the role is not in doubt."""
    if isinstance(limit.source, float):
        return None
    numbers = _read(table, name, limit)
    return None if numbers.dtype == np.int8 else Tally.of(_measured(cells), numbers, limit.side)


def _marks(
    table: Table, name: Hashable, cells: Cells, limit: LimitSource
) -> tuple[Sides, Floats | float]:
    """The side that one source gives each row, and the limit of the rows that have no value."""
    values, role = _measured(cells), limit.role
    if isinstance(limit.source, float):
        numbers, role = np.full(len(values), limit.source), "thresholds"
    else:
        numbers = _read(table, name, limit)
    if numbers.dtype != np.int8:
        role = role or Tally.of(values, numbers, limit.side).role(limit)
        if role == "flags":
            unknown = (numbers != 0) & (numbers != 1) & ~np.isnan(numbers)
            refuse_cell(limit.source, numbers, unknown, "holds flags of 0 or 1", "correct it")
            numbers = (numbers == 1).astype(np.int8) * np.int8(limit.side)
    if numbers.dtype == np.int8:
        return numbers, np.nan
    if role == "limits":
        refuse_cell(
            name,
            values,
            values < numbers if limit.side > 0 else values > numbers,
            f"must not be {'below' if limit.side > 0 else 'above'} its limit in {limit.source!r}",
            "correct it, or empty the limit of rows that were measured",
        )
    # Tables often repeat the limit as the value.
    marked = np.where(np.isnan(cells.numbers), ~np.isnan(numbers), values == numbers)
    return marked.astype(np.int8) * np.int8(limit.side), numbers


def _refuse(name: Hashable, bad: Bools, problem: str, remedy: str) -> None:
    if bad.any():
        raise RowValueError(f"column {name!r} {problem}", int(np.argmax(bad)), f"; {remedy}")


def with_limits(
    table: Table, name: Hashable, cells: Cells, limits: tuple[LimitSource, ...]
) -> Cells:
    """A column's cells, with the limits that other columns give."""
    if not limits:
        refuse_unstated_limits(name, cells.not_detected)
        return cells
    values = cells.numbers.astype(np.float64)
    sides = np.zeros(len(values), dtype=np.int8) if cells.limits is None else cells.limits
    for limit in limits:
        own, numbers = _marks(table, name, cells, limit)
        if cells.not_detected is not None:
            own = np.where(cells.not_detected & (own > 0), np.int8(0), own)
        remedy = "keep one, or give a value between two ends as bounds, with lower= and upper="
        _refuse(name, own * sides < 0, "is both an upper and a lower limit", remedy)
        sides = np.where(own, own, sides)
        values = np.where(np.isnan(values) & (own != 0), numbers, values)
    if cells.not_detected is not None:
        refuse_unstated_limits(name, cells.not_detected & np.isnan(values))
    remedy = "put the limit in its place, or name the column of limits instead of the flags"
    _refuse(
        name, np.isnan(values) & (sides != 0), "is flagged as a limit, but has no value", remedy
    )
    return Cells(values, sides if sides.any() else None, None, cells.ufloats)
