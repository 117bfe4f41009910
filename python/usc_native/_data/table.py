"""One face for frames, Astropy tables, structured arrays and dicts of arrays."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._text import listing
from .._types import Floats, Ints
from .columns import Column, as_numbers, read_column

# Columns are interleaved a few rows at a time, so that the rows being written stay in the cache.
_CELLS_PER_BLOCK = 1 << 15


def is_table(source: object) -> bool:
    """Whether this has named columns. It imports nothing."""
    if isinstance(source, np.ndarray):
        return source.dtype.names is not None
    if isinstance(source, Mapping):
        # One of SciPy's sparse matrices is a dict too.
        return not hasattr(source, "nnz")
    return hasattr(type(source), "columns") or _is_astropy(source)


def _is_astropy(source: object) -> bool:
    return hasattr(type(source), "colnames")


def as_names(argument: str, names: object) -> list[Hashable]:
    """One column name or several, as a list."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if names is None or is_table(names) or not all(isinstance(x, Hashable) for x in listed):
        raise TypeError(f"{argument} must be a column name or a list of them")
    if not listed:
        raise ValueError(f"{argument} names no columns")
    listed = [name.item() if isinstance(name, np.generic) else name for name in listed]
    if len(set(listed)) < len(listed):
        twice = next(name for name in listed if listed.count(name) > 1)
        raise ValueError(f"{argument} has {twice!r} more than once")
    return listed


def as_sentinels(missing: object) -> list[float]:
    given = missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    sentinels = []
    for sentinel in () if missing is None else given:
        if not isinstance(sentinel, Real):
            raise TypeError(
                f"missing must list numbers, not {sentinel!r}; give text marks to your reader "
                "(na_values= in pandas, null_values= in Polars)"
            )
        sentinels.append(float(sentinel))
    return sentinels


def interleave(columns: Sequence[NDArray[Any]], destination: Ints | None = None) -> Floats:
    """Columns as one C-ordered matrix, with row i put at `destination[i]` if that is given."""
    n, d = len(columns[0]), len(columns)
    matrix = np.empty((n, d))
    step = max(512, _CELLS_PER_BLOCK // d)
    buffer = np.empty((d, min(step, n)))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        block = buffer[:, : min(step, n - start)]
        for j, column in enumerate(columns):
            block[j] = column[rows]
        matrix[rows if destination is None else destination[rows]] = block.T
    return matrix


class Table:
    """Named columns of equal length. `missing` lists the numbers that stand for no value."""

    def __init__(self, source: Any, missing: object = ()) -> None:
        self._sentinels = as_sentinels(missing)
        self._rows: int | None = None
        self._get: Callable[[Any], Any]
        # The library to give results back in, and the row labels of a pandas frame.
        self.library: str | None = None
        self.index: Any = None
        if isinstance(source, Mapping):
            self.names, self._get = list(source), source.__getitem__
        elif isinstance(source, np.ndarray) and source.dtype.names:
            self.names, self._get = list(source.dtype.names), source.__getitem__
        elif _is_astropy(source):
            self.names, self._get, self.library = source.colnames, source.__getitem__, "astropy"
        else:
            self._open_frame(source)
        self._known = {*self.names, *self._index_names()}

    def _open_frame(self, source: Any) -> None:
        import narwhals.stable.v2 as nw

        for method in ("collect", "compute"):
            if hasattr(type(source), method):
                other = ", or use usc_native.dask" if method == "compute" else ""
                raise TypeError(f"the frame is lazy; call its {method}() first{other}")
        frame = nw.from_native(source, pass_through=True)
        if not isinstance(frame, nw.DataFrame):
            raise TypeError(
                "frame must be a pandas, Polars, PyArrow or Astropy table, a structured array or "
                f"a dict of arrays, not {type(source).__name__}; for plain arrays use "
                "from_gaussian or from_points"
            )
        self.names, self._get = frame.columns, frame.get_column
        self.library, self.index = frame.implementation.value, nw.maybe_get_index(frame)

    def _index_names(self) -> list[Hashable]:
        levels = () if self.index is None else self.index.names
        return [name for name in levels if name is not None and name not in self.names]

    def __contains__(self, name: Hashable) -> bool:
        return name in self._known

    def require(self, name: Hashable, argument: str, remedy: str = "") -> None:
        if name in self:
            return
        from difflib import get_close_matches

        folded = {str(known).strip().lower(): known for known in self.names}
        close = get_close_matches(str(name).strip().lower(), folded, n=3, cutoff=0.75)
        hint = "the closest names are" if close else "its columns are"
        shown = listing([repr(x) for x in [folded[key] for key in close] or self.names])
        if len(self.names) == 1 and not close:
            remedy = ". If the file has more, tell your reader its separator and its header row"
        raise ValueError(
            f"{argument} names the column {name!r}, which the frame does not have; "
            f"{hint} {shown}{remedy}"
        )

    def _source(self, name: Hashable) -> Any:
        if name in self._index_names():
            return self.index.get_level_values(name).to_series()
        return self._get(name)

    def column(self, name: Hashable, argument: str) -> Column:
        self.require(name, argument)
        column = read_column(f"column {name!r}", self._source(name))
        rows = len(column.cells)
        if rows == 0:
            raise ValueError("the frame has no rows")
        if self._rows not in (None, rows):
            raise ValueError(f"{column.title} has {rows:,} rows, but others have {self._rows:,}")
        self._rows = rows
        return column

    def unchecked_numbers(self, name: Hashable, argument: str) -> NDArray[Any]:
        """A column of numbers in any real dtype, without a pass over them if none is needed.

        A pass over one field of a record array drags all the others through the cache, so checks
        are quicker on the finished matrix.
        """
        return as_numbers(self.column(name, argument), self._sentinels)

    def numbers(self, name: Hashable, argument: str) -> NDArray[Any]:
        """A column of finite or missing numbers, in any real dtype."""
        cells = self.unchecked_numbers(name, argument)
        remedy = "if it stands for no value, add float('inf') or float('-inf') to missing="
        refuse_cell(name, cells, np.isinf(cells), "must be finite", remedy)
        return cells

    def in_unit_of(self, value: Hashable, name: Hashable, cells: NDArray[Any]) -> NDArray[Any]:
        """The errors or bounds of column `name`, converted if it and `value` have Astropy units."""
        if self.library != "astropy" or value not in self:
            return cells
        own, wanted = (getattr(self._get(x), "unit", None) for x in (name, value))
        if own is None or wanted is None or own == wanted:
            return cells
        if not own.is_equivalent(wanted):
            raise ValueError(
                f"column {name!r} is in '{own}', which cannot be converted to the '{wanted}' of "
                f"{value!r}; convert it, or correct its unit"
            )
        return np.asarray(own.to(wanted, cells))

    def matrix(
        self, names: Sequence[Hashable], argument: str, destination: Ints | None = None
    ) -> Floats:
        if not names:
            raise ValueError(f"{argument} has no columns")
        matrix = interleave([self.unchecked_numbers(x, argument) for x in names], destination)
        if np.isinf(matrix).any():
            # Reading the columns with care finds the place, and raises.
            for name in names:
                self.numbers(name, argument)
        return matrix


def require_same_order(name: str, source: Any, model_name: str, model: object) -> None:
    """Refuse columns that are paired by position, though their names say otherwise."""
    if not is_table(model):
        return
    # A pandas series of errors has the columns' names as its index.
    labels = Table(source).names if is_table(source) else getattr(source, "keys", list)()
    own, wanted = list(labels), list(Table(model).names)
    if own != wanted and set(own) == set(wanted):
        raise ValueError(
            f"{name} has the columns {own}, but {model_name} has {wanted}; "
            "put them in the same order"
        )


def refuse_cell(name: Hashable, cells: NDArray[Any], bad: Any, rule: str, remedy: str) -> None:
    """Raise for the first cell of a column that is `bad`, if there is one."""
    if bad.any():
        row = np.argmax(bad)
        raise ValueError(f"column {name!r} {rule}, but is {cells[row]:.10g} at row {row}; {remedy}")
