"""Reads a table or an array whose cells may be limits, or have errors of their own."""

from __future__ import annotations

import sys
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .assumptions import Sides
from .cells import SIGNS, plain_text, read_cells, refuse_unstated_limits, side_by_side
from .columns import Column, is_null, is_ufloat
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


def _holds_objects(source: Any) -> bool:
    is_array = isinstance(source, np.ndarray) or is_a(source, "xarray", "DataArray")
    return is_array and source.ndim > 0 and source.dtype == object


def ufloats_in(source: Any) -> NDArray[Any] | None:
    """An array or a list of rows as an array of objects, if any is a number with an error."""
    if isinstance(source, list | tuple):
        # Lists can be long, and are not searched for what cannot exist.
        if "uncertainties" not in sys.modules:
            return None
        rows = (x for x in source if isinstance(x, list | tuple) or _holds_objects(x))
        if not any(map(is_ufloat, set(map(type, chain.from_iterable(rows))))):
            return None
    elif not _holds_objects(source):
        return None
    cells = np.array(source, dtype=object)
    return cells if any(map(is_ufloat, set(map(type, cells.flat)))) else None


def _limits_in(source: Any) -> NDArray[Any] | None:
    """A matrix or a list of rows as an array of objects, if any is text such as "<0.05"."""
    if isinstance(source, np.ndarray) and source.dtype.kind in "OSUT":
        cells = np.ma.filled(source.astype(object), np.nan)
    elif isinstance(source, list | tuple) and all(isinstance(x, list | tuple) for x in source):
        cells = np.array(source, dtype=object)
    else:
        return None
    text = {x for x in cells.flat if isinstance(x, str | bytes)} if cells.ndim == 2 else ()
    return cells if any(plain_text(x)[:1] in SIGNS for x in text) else None


def _from_text(name: str, matrix: NDArray[Any]) -> Values:
    columns = []
    for j, own in enumerate(matrix.T):
        null = np.fromiter(map(is_null, own), bool, len(own))
        columns.append(read_cells(Column(f"column {j} of {name}", own, null)))
        refuse_unstated_limits(j, columns[-1].not_detected)
    return Values(
        read(name, np.column_stack([x.numbers for x in columns])),
        side_by_side([x.limits for x in columns], 0),
        side_by_side([x.ufloats for x in columns], None),
    )


def is_uncertain(source: Any) -> bool:
    """Whether any cell of a table or an array is a limit, or has an error."""
    if not is_table(source):
        return ufloats_in(source) is not None or _limits_in(source) is not None
    table = Table(source)
    columns = (read_cells(table.column(x, "data")) for x in table.names if table.may_hold_text(x))
    return any(x.limits is not None or x.ufloats is not None for x in columns)


def read_values(name: str, source: Any, *, copy: bool = False, numerals: bool = True) -> Values:
    """As `read`. `numerals` is as for `read_cells`."""
    if is_table(source):
        return _from_table(name, Table(source), numerals)
    cells = ufloats_in(source)
    if cells is None:
        try:
            return Values(read(name, source, copy=copy))
        except TypeError:
            # Only now, so that long lists of numbers are not searched for text.
            if (text := _limits_in(source)) is None:
                raise
        return _from_text(name, text)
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
