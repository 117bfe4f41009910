"""Reads cells that hold more than a number: text such as "<0.05", and numbers with an error."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Bools, Floats
from .assumptions import Sides
from .columns import Column, as_numbers, is_ufloat
from .row_errors import RowTypeError

SIGNS = {"<": -1, "<=": -1, "≤": -1, ">": 1, ">=": 1, "≥": 1}
# How laboratories say that a value is under a limit which they do not give there.
NOT_DETECTED = {"nd", "n.d.", "n.d", "bdl", "bld", "blq", "bql", "<"} | {
    f"<{limit}" for limit in ("dl", "lod", "loq", "lloq", "mdl", "rl")
}
_NUMERAL = re.compile(r"(<=|>=|[<>≤≥])?\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)")


class Cells(NamedTuple):
    """A column of values. Each part but the numbers is None where no cell has it."""

    # In any real dtype, and not checked for infinities.
    numbers: NDArray[Any]
    limits: Sides | None = None
    # Cells such as "ND", whose number is NaN.
    not_detected: Bools | None = None
    # The cells that are numbers of the `uncertainties` package, and None between them.
    ufloats: NDArray[Any] | None = None


def plain_text(cell: str | bytes) -> str:
    text = cell.decode("utf-8", "replace") if isinstance(cell, bytes) else str(cell)
    return text.strip().lower().replace("\N{MINUS SIGN}", "-")


def _parsed(cell: str | bytes) -> tuple[Any, int, bool]:
    """The number, the side and whether it says "not detected". Other text stays as it is."""
    text = plain_text(cell)
    if match := _NUMERAL.fullmatch(text):
        return float(match[2]), SIGNS.get(match[1], 0), False
    if text in ("", "nan") or text.replace(" ", "") in NOT_DETECTED:
        return np.nan, 0, text not in ("", "nan")
    return cell, 0, False


def read_cells(column: Column, sentinels: Sequence[float] = (), *, numerals: bool = True) -> Cells:
    """Text that holds only plain `numerals` is refused unless that is said: it may be ids."""
    if column.cells.dtype.kind not in "OSUT":
        return Cells(as_numbers(column, sentinels))
    cells = column.cells.astype(object)
    if column.null is not None:
        cells[column.null] = np.nan
    listed = cells.tolist()
    kinds = set(map(type, listed))
    limits = not_detected = ufloats = None
    if with_errors := set(filter(is_ufloat, kinds)):
        ufloats = np.fromiter((x if type(x) in with_errors else None for x in listed), object)
        listed = [x.nominal_value if type(x) in with_errors else x for x in listed]
    if any(issubclass(kind, str | bytes) for kind in kinds):
        known = {x: _parsed(x) for x in set(listed) if isinstance(x, str | bytes)}
        if numerals or any(side or absent for _, side, absent in known.values()):
            listed, sides, absent = zip(
                *(known.get(x) or (x, 0, False) for x in listed), strict=True
            )
            limits = np.array(sides, dtype=np.int8)
            not_detected = np.array(absent) if any(absent) else None
    numbers = as_numbers(column._replace(cells=np.fromiter(listed, object)), sentinels)
    if limits is not None:
        limits[np.isnan(numbers)] = 0
    return Cells(
        numbers, limits if limits is not None and limits.any() else None, not_detected, ufloats
    )


def refuse_unstated_limits(name: object, cells: Bools | None) -> None:
    if cells is not None and cells.any():
        raise RowTypeError(
            f"column {name!r} holds text that says 'not detected' but gives no limit",
            int(np.argmax(cells)),
            "; write it as in '<0.05', or give from_frame the limit, as a number or a column, "
            "in upper_limits=",
        )


def side_by_side(columns: Sequence[NDArray[Any] | None], filler: object) -> NDArray[Any] | None:
    """A matrix of the columns, with `filler` in those that are None, unless all are."""
    first = next((column for column in columns if column is not None), None)
    if first is None:
        return None
    matrix = np.full((len(first), len(columns)), filler, first.dtype)
    for j, column in enumerate(columns):
        if column is not None:
            matrix[:, j] = column
    return matrix


def errors_of(ufloats: NDArray[Any]) -> Floats:
    """The standard deviations of `Cells.ufloats`. Plain numbers between them are exact."""
    errors = [0.0 if x is None else x.std_dev for x in ufloats.flat]
    return np.array(errors, dtype=np.float64).reshape(ufloats.shape)


def correlations_of(ufloats: NDArray[Any]) -> Floats | None:
    """The correlations within each row, from the variables that its cells share, if any do."""
    n, d = ufloats.shape
    matrices = None
    for i, row in enumerate(ufloats.tolist() if d > 1 else ()):
        shares: dict[int, list[tuple[int, float]]] = {}
        for j, cell in enumerate(row):
            if cell is not None and 0 < (total := cell.std_dev) < np.inf:
                for variable, slope in getattr(cell, "derivatives", {}).items():
                    if variable.std_dev:
                        share = slope * variable.std_dev / total
                        shares.setdefault(id(variable), []).append((j, share))
        for users in (x for x in shares.values() if len(x) > 1):
            matrices = np.zeros((n, d, d)) if matrices is None else matrices
            columns, parts = zip(*users, strict=True)
            matrices[i][np.ix_(columns, columns)] += np.outer(parts, parts)
    if matrices is not None:
        np.einsum("...ii->...i", matrices)[...] = 1
    return matrices
