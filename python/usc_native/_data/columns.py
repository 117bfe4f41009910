"""Reads one column of any library, as numbers or as ids."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._types import Bools
from . import units
from .matching import is_a
from .row_errors import RowTypeError
from .units import Unit

OWN_ERRORS = (
    "holds numbers with errors of their own, which only from_gaussian, the values of from_frame "
    "and an algorithm's data can take"
)


class Column(NamedTuple):
    """A column's cells, which may be the caller's own memory."""

    # What messages call it.
    title: str
    cells: NDArray[Any]
    # Where `cells` holds a mere filler for a null or masked cell. NaN need not be marked.
    null: Bools | None = None
    unit: Unit = None
    # The time zone, if `cells` holds times in UTC.
    zone: str | None = None


def is_null(cell: Any) -> bool:
    """Whether this is None, pandas's NA, or a masked scalar."""
    if isinstance(cell, np.ndarray):
        return cell.ndim == 0 and bool(getattr(cell, "mask", False))
    return cell is None or type(cell).__name__ == "NAType"


def is_ufloat(kind: type) -> bool:
    """Whether this is a number with an error, as in the `uncertainties` package."""
    return hasattr(kind, "nominal_value") and hasattr(kind, "std_dev")


def _several_values(title: str) -> ValueError:
    return ValueError(
        f"{title} must have one value in each row, but holds arrays. If they are coordinates, give "
        "each a column of its own; if they are samples, explode them into rows for from_long_frame"
    )


def _finer_than_python(times: Any) -> NDArray[Any] | None:
    """Times of day as nanoseconds since midnight, if Python's own times would merge some."""
    import narwhals.stable.v2 as nw

    native = times.to_native()
    if times.implementation.is_polars() or "[ns]" in str(
        getattr(native, "type", None) or native.dtype
    ):
        ticks: NDArray[Any] = times.cast(nw.Int64).fill_null(0).to_numpy()
        if (ticks % 1000).any():
            return ticks.astype("timedelta64[ns]")
    return None


def _from_series(title: str, series: Any) -> Column:
    import narwhals.stable.v2 as nw

    dtype = series.dtype
    if dtype.is_float():
        return Column(title, series.to_numpy())
    if dtype.is_nested():
        raise _several_values(title)
    null = series.is_null().to_numpy() if series.null_count() else None
    if null is not None and dtype.is_integer():
        # With nulls left in, integers would come out as floats, and long ids would be rounded.
        series = series.fill_null(0)
    elif null is not None and dtype == nw.Categorical:
        cells = np.full(len(series), None)
        cells[~null] = series.drop_nulls().to_list()
        return Column(title, cells, null)
    if dtype == nw.Time and (times := _finer_than_python(series)) is not None:
        return Column(title, times, null)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        if dtype.time_unit != "ns" or series.implementation.is_pandas_like():
            return Column(title, np.array(series.to_list(), dtype=object), null)
        # Python's own times would lose the nanoseconds.
        times = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return Column(title, times, null, zone=dtype.time_zone)
    return Column(title, series.to_numpy(), null)


def _from_list(source: Sequence[Any]) -> NDArray[Any]:
    """The cells as they are: NumPy would round huge integers, and turn numbers into text."""
    kinds = set(map(type, source))
    if len(kinds) > 1 or any(issubclass(kind, np.ndarray | list | tuple) for kind in kinds):
        return np.fromiter(source, object, len(source))
    cells = np.array(source)
    return np.array(source, dtype=object) if kinds == {int} and cells.dtype.kind == "f" else cells


def _from_objects(column: Column, differences: bool) -> Column:
    """The column with the nulls and the units that its cells have one by one."""
    title, cells, null = column[:3]
    if all(issubclass(kind, str | Number) for kind in set(map(type, cells))):
        return column
    none = np.fromiter(map(is_null, cells), bool, len(cells))
    null = (none if null is None else none | null) if none.any() else null
    cells, unit = cells.copy(), None
    for row in np.flatnonzero(~none):
        cell = cells[row]
        if isinstance(cell, list) or (isinstance(cell, np.ndarray) and cell.ndim):
            raise _several_values(title)
        if isinstance(cell, np.ndarray):
            own = units.unit_of(cell)
            unit = own if unit is None else unit
            name, model = f"row {row} of {title}", "the rows before it"
            cells[row] = units.converted(
                np.asarray(cell), own, unit, name, model, differences=differences
            ).item()
    return column._replace(cells=cells, null=null, unit=unit)


def _from_array(title: str, source: Any) -> Column:
    cells = _from_list(source) if isinstance(source, list | tuple) else np.asarray(source)
    if cells.ndim > 1:
        raise _several_values(title)
    if cells.ndim == 0:
        raise ValueError(f"{title} must have one value in each row, not be {source!r}")
    mask = getattr(source, "mask", None) if isinstance(source, np.ndarray) else None
    null = np.asarray(mask) if mask is not None and not cells.dtype.names and mask.any() else None
    return Column(title, cells, null, units.unit_of(source))


def _unwrapped(source: Any) -> Any:
    """An array or a series for a library's other containers. NumPy would round their integers."""
    if is_a(source, "xarray", "DataArray"):
        return source.data
    if is_a(source, "pandas", "Index"):
        return source.to_series()
    if is_a(source, "pandas.api.extensions", "ExtensionArray"):
        return sys.modules["pandas"].Series(source)
    if is_a(source, "pyarrow", "Array"):
        return sys.modules["pyarrow"].chunked_array([source])
    return source


def read_column(title: str, source: Any, *, differences: bool = False) -> Column:
    """A list, an array, a masked array, an Astropy column, a series or a DataArray.

    Cells in different units are converted to the first one's, as `differences` if they are such.
    """
    column, source = None, _unwrapped(source)
    if not isinstance(source, np.ndarray | Sequence):
        import narwhals.stable.v2 as nw

        source = nw.from_native(source, series_only=True, pass_through=True)
        if isinstance(source, nw.Series):
            column = _from_series(title, source)
            if column.cells.dtype != object or source.dtype != nw.Object:
                return column
    column = column or _from_array(title, source)
    return _from_objects(column, differences) if column.cells.dtype == object else column


def _looks_like_a_number(cell: Any) -> bool:
    try:
        float(cell)
    except (TypeError, ValueError):
        return False
    return True


def _not_numbers(column: Column) -> TypeError:
    rows = np.arange(len(column.cells)) if column.null is None else np.flatnonzero(~column.null)
    # One stray cell makes a reader keep the whole column as text, so that is the cell to show.
    row = next((i for i in rows if not _looks_like_a_number(column.cells[i])), None)
    if row is None:
        row = next((i for i in rows if isinstance(column.cells[i], str | bytes)), rows[0])
    cell = column.cells[row]
    if is_ufloat(type(cell)):
        return RowTypeError(f"{column.title} {OWN_ERRORS}, such as {cell}", int(row))
    if isinstance(cell, str | bytes):
        problem = f"{column.title} holds text, such as {np.array(cell).item()!r}"
        if str(cell).lstrip().startswith(("<", ">", "≤", "≥")):
            remedy = (
                ". A limit cannot be a sample, an error or a bound. Give it among the values of "
                "from_frame, in a table with one row for each object"
                if _looks_like_a_number(str(cell).lstrip("<>≤≥= "))
                else ". Write a limit as in '<0.05': with no unit, and with a point in place of a "
                "decimal comma"
            )
            return RowTypeError(problem, int(row), remedy)
        return RowTypeError(
            problem,
            int(row),
            ". If it is meant to hold numbers, tell your reader the file's decimal mark and its "
            "marks for missing values (decimal= and na_values= in pandas), or cast it. Beside "
            "limits, replace decimal commas yourself. Otherwise leave it out of the values; "
            "from_frame can keep it as ids=",
        )
    return RowTypeError(
        f"{column.title} must hold real numbers, but has {cell!r}",
        int(row),
        "; convert it to numbers or leave it out",
    )


def _is_real(kind: type) -> bool:
    # Decimal is a Number, though not a Real.
    return issubclass(kind, Number | np.bool_) and not issubclass(kind, complex)


def as_numbers(column: Column, sentinels: Sequence[float] = ()) -> NDArray[Any]:
    """The cells in any real dtype, with NaN for nulls and sentinels. Copies only if it must."""
    cells, null = column.cells, column.null
    if cells.dtype.kind not in "biuf":
        filled = slice(None) if null is None else ~null
        present = cells[filled]
        if len(present) and not (
            cells.dtype == object and all(map(_is_real, set(map(type, present))))
        ):
            raise _not_numbers(column)
        cells = np.full(len(cells), np.nan)
        if len(present):
            cells[filled] = present
    elif cells.dtype.itemsize > 8:
        with np.errstate(over="ignore"):
            cells = cells.astype(np.float64)
    for sentinel in sentinels:
        # Compared before widening, since -99.9 in float32 is not -99.9 in float64.
        with np.errstate(over="ignore"):
            found = cells == sentinel
        if found.any():
            null = found if null is None else null | found
    return cells if null is None else np.where(null, np.nan, cells)


def as_ids(column: Column) -> NDArray[Any]:
    """A copy of the cells with every digit kept, bytes as text, and None for nulls."""
    cells = column.cells
    if cells.dtype.kind == "f":
        rounded = np.abs(cells) > 2.0 ** (np.finfo(cells.dtype).nmant + 1)
        if rounded.any():
            row = np.argmax(rounded)
            raise ValueError(
                f"{column.title} holds floats too large to be exact ids, such as {cells[row]} at "
                f"row {row}; read it as integers or text (in pandas, where one empty cell "
                "turns integers into floats, with dtype='Int64')"
            )
    if cells.dtype.kind == "S":
        cells = np.char.decode(cells, "utf-8", "backslashreplace")
    elif cells.dtype.kind == "T":
        cells = cells.astype(object)
    if column.null is None:
        return cells.astype(cells.dtype if cells.dtype.isnative else cells.dtype.newbyteorder())
    if cells.dtype.kind in "mM":
        return np.where(column.null, np.array("NaT", cells.dtype), cells)
    ids = cells.astype(object)
    ids[column.null] = None
    return ids


def as_keys(column: Column) -> NDArray[Any]:
    """Ids that say which object each row belongs to, so that none may be missing."""
    keys = as_ids(column)
    unnamed = keys != keys if column.null is None else column.null
    if unnamed.any():
        raise ValueError(
            f"{column.title} is missing at row {np.argmax(unnamed)}, so that row belongs to no "
            "object; fill it in or drop the row"
        )
    return keys
