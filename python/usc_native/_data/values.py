"""Reads a table or an array whose cells may be limits, or have errors of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .assumptions import Sides
from .cells import read_cells, refuse_unstated_limits, side_by_side
from .columns import is_ufloat
from .labelled import Labelled, of_table, read
from .matching import is_a
from .table import Table, is_table


class Values(NamedTuple):
    given: Labelled
    limits: Sides | None = None
    # As in `Cells`.
    ufloats: NDArray[Any] | None = None


def _from_table(name: str, table: Table, numerals: bool) -> Values:
    columns = [read_cells(table.column(x, name), numerals=numerals) for x in table.names]
    for title, cells in zip(table.names, columns, strict=True):
        refuse_unstated_limits(title, cells.not_detected)
    return Values(
        of_table(name, table, table.joined(table.names, [x.numbers for x in columns], name)),
        side_by_side([x.limits for x in columns], 0),
        side_by_side([x.ufloats for x in columns], None),
    )


def ufloats_in(source: Any) -> NDArray[Any] | None:
    """An array or a list of rows as an array of objects, if any is a number with an error."""
    if isinstance(source, list | tuple):
        # Lists of plain numbers can be long, so only their first and last rows are looked at.
        ends = (
            row for row in (*source[:1], *source[-1:]) if isinstance(row, list | tuple | np.ndarray)
        )
        if not any(is_ufloat(type(x)) for row in ends for x in np.array(row, dtype=object).flat):
            return None
    elif (
        not (isinstance(source, np.ndarray) or is_a(source, "xarray", "DataArray"))
        or source.dtype != object
    ):
        return None
    cells = np.array(source, dtype=object)
    return cells if any(map(is_ufloat, set(map(type, cells.flat)))) else None


def read_values(name: str, source: Any, *, copy: bool = False, numerals: bool = True) -> Values:
    """As `read`. `numerals` is as for `read_cells`."""
    if is_table(source):
        return _from_table(name, Table(source), numerals)
    cells = ufloats_in(source)
    if cells is None:
        return Values(read(name, source, copy=copy))
    own = np.array([is_ufloat(type(x)) for x in cells.flat]).reshape(cells.shape)
    ufloats = cells.copy()
    ufloats[~own] = None
    cells[own] = [x.nominal_value for x in cells[own]]
    if is_a(source, "xarray", "DataArray"):
        return Values(read(name, source.copy(data=cells)), None, ufloats)
    given = read(name, cells)
    if np.any(mask := getattr(source, "mask", False)):
        given = replace(given, values=np.where(mask, np.nan, given.values))
    return Values(given, None, ufloats)
