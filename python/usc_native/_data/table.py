"""One face for frames, Astropy tables, structured arrays and dicts of arrays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._text import listing
from .._types import Floats, Ints
from . import units
from .columns import Column, as_numbers, read_column
from .matching import is_a, row_labels, row_order
from .row_errors import RowValueError
from .units import Unit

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


def is_name(name: object, known: Container[Any]) -> bool:
    """Whether this is one of the known names, of which tuples may be some."""
    try:
        return name in known
    except TypeError:
        return False


def as_names(argument: str, names: object, known: Container[Any] = ()) -> list[Hashable]:
    """One column name or several, as a list. A tuple is one name if it is `known`."""
    single = isinstance(names, str) or (isinstance(names, tuple) and is_name(names, known))
    listed = list(names) if isinstance(names, Iterable) and not single else [names]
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
        self.sentinels = as_sentinels(missing)
        self._rows: int | None = None
        self._get: Callable[[Any], Any]
        # The library to give results back in, and the row labels of a pandas frame.
        self.library: str | None = None
        self.index: Any = None
        # xarray's name for the rows.
        self.dimension: Hashable = None
        self._units: dict[Hashable, Unit] = {}
        self._repeated: set[Hashable] = set()
        # Further names that can be read, and the columns that they stand for.
        self._aliases: dict[Hashable, Hashable] = {}
        if isinstance(source, Mapping):
            self.names, self._get = list(source), partial(self._lined_up, source)
            if is_a(source, "xarray", "Dataset"):
                self._aliases = {name: name for name in source.coords}  # type: ignore[attr-defined]
        elif isinstance(source, np.ndarray) and source.dtype.names:
            self.names, self._get = list(source.dtype.names), source.__getitem__
        elif _is_astropy(source):
            self.names, self._get, self.library = source.colnames, source.__getitem__, "astropy"
        else:
            self._open_frame(source)
        self._known = {*self.names, *self._aliases, *self._index_names()}

    def _lined_up(self, columns: Mapping[Any, Any], name: Hashable) -> Any:
        """A column of a dict or a Dataset, with its rows in the order of the first one read."""
        source = columns[name]
        if is_a(columns, "xarray", "Dataset") and source.ndim == 1:
            if self.dimension not in (None, source.dims[0]):
                raise ValueError(
                    f"column {name!r} runs along {source.dims[0]!r}, but others along "
                    f"{self.dimension!r}"
                )
            self.dimension = source.dims[0]
        labels = row_labels(source)
        if self.index is None:
            self.index = labels
        elif labels is not None and len(labels) == len(self.index):
            order = row_order(f"column {name!r}", labels, "the first column", self.index)
            return source if order is None else getattr(source, "iloc", source)[order]
        return source

    def _open_frame(self, source: Any) -> None:
        import narwhals.stable.v2 as nw

        for method in ("collect", "compute"):
            if hasattr(type(source), method):
                other = ", or use usc_native.dask" if method == "compute" else ""
                raise TypeError(f"the frame is lazy; call its {method}() first{other}")
        names = None
        if is_a(source, "pandas", "DataFrame") or is_a(source, "pyarrow", "Table"):
            # Narwhals refuses a frame that repeats any name, even one that nobody asks for.
            names = list(source.columns if hasattr(source, "iloc") else source.column_names)
            self._repeated = {name for name, count in Counter(names).items() if count > 1}
            if self._repeated:
                kept = [j for j, name in enumerate(names) if name not in self._repeated]
                source = source.iloc[:, kept] if hasattr(source, "iloc") else source.select(kept)
        frame = nw.from_native(source, pass_through=True)
        if not isinstance(frame, nw.DataFrame):
            raise TypeError(
                "frame must be a pandas, Polars, PyArrow or Astropy table, a structured array or "
                f"a dict of arrays, not {type(source).__name__}; for plain arrays use "
                "from_gaussian or from_points"
            )
        self.names, self._get = names or frame.columns, frame.get_column
        # After groupby().agg().reset_index(), pandas calls the column ("key", "") just "key".
        padded = (x for x in self.names if isinstance(x, tuple) and set(x[1:]) == {""})
        self._aliases = {name[0]: name for name in padded}
        self.library, self.index = frame.implementation.value, nw.maybe_get_index(frame)

    def _index_names(self) -> list[Hashable]:
        levels = () if self.index is None else self.index.names
        return [name for name in levels if name is not None and name not in self.names]

    def __contains__(self, name: Hashable) -> bool:
        return name in self._known

    def require(self, name: Hashable, argument: str, remedy: str = "") -> None:
        if name in self._repeated:
            raise ValueError(
                f"{argument} needs the column {name!r}, but the frame has several of that name; "
                "rename or drop all but one"
            )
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

    def stored_name(self, name: Hashable) -> Hashable:
        """What the source itself calls a column."""
        return self._aliases.get(name, name)

    def _source(self, name: Hashable) -> Any:
        if name in self._known and name in self._index_names():
            return self.index.get_level_values(name).to_series()
        return self._get(self.stored_name(name))

    def column(self, name: Hashable, argument: str) -> Column:
        self.require(name, argument)
        source = self._source(name)
        column = read_column(f"column {name!r}", source, differences=argument == "errors")
        self._units[name] = column.unit
        rows = len(column.cells)
        if rows == 0:
            raise ValueError("the frame has no rows")
        if self._rows not in (None, rows):
            raise ValueError(f"{column.title} has {rows:,} rows, but others have {self._rows:,}")
        self._rows = rows
        return column

    def may_hold_text(self, name: Hashable) -> bool:
        return name in self and self.column(name, "values").cells.dtype.kind in "OSUT"

    def unchecked_numbers(self, name: Hashable, argument: str) -> NDArray[Any]:
        """A column of numbers in any real dtype, without a pass over them if none is needed.

        A pass over one field of a record array drags all the others through the cache, so checks
        are quicker on the finished matrix.
        """
        return as_numbers(self.column(name, argument), self.sentinels)

    def numbers(self, name: Hashable, argument: str) -> NDArray[Any]:
        """A column of finite or missing numbers, in any real dtype."""
        return require_finite(name, self.unchecked_numbers(name, argument))

    def units(self, names: Sequence[Hashable]) -> tuple[Unit, ...] | None:
        """The units of columns that have been read, unless none has any."""
        own = tuple(self._units.get(name) for name in names)
        return None if own.count(None) == len(own) else own

    def in_unit_of(
        self, value: Hashable, name: Hashable, cells: NDArray[Any], *, differences: bool = False
    ) -> NDArray[Any]:
        """The errors or bounds of column `name` in the unit of `value`. Both have been read.

        A value that has no column takes the unit of its first bound.
        """
        own = self._units[name]
        if value not in self and self._units.get(value) is None:
            self._units[value] = own
        title, model = f"column {name!r}", repr(value)
        return units.converted(
            cells, own, self._units[value], title, model, differences=differences
        )

    def fractions(self, name: Hashable, argument: str) -> NDArray[Any]:
        """A column of pure numbers, which may be given in percent."""
        cells, title = self.numbers(name, argument), f"column {name!r}"
        return units.converted(cells, self._units[name], "", title, "", differences=False)

    def matrix(
        self,
        names: Sequence[Hashable],
        argument: str,
        destination: Ints | None = None,
        *,
        infinite: bool = False,
    ) -> Floats:
        columns = [self.unchecked_numbers(x, argument) for x in names]
        return self.joined(names, columns, argument, destination, infinite=infinite)

    @staticmethod
    def joined(
        names: Sequence[Hashable],
        columns: Sequence[NDArray[Any]],
        argument: str,
        destination: Ints | None = None,
        *,
        infinite: bool = False,
    ) -> Floats:
        """`matrix`, of columns that have been read."""
        if not names:
            raise ValueError(f"{argument} has no columns")
        matrix = interleave(columns, destination)
        if not infinite and np.isinf(matrix).any():
            for name, cells in zip(names, columns, strict=True):
                require_finite(name, cells)
        return matrix


def require_finite(name: Hashable, cells: NDArray[Any]) -> NDArray[Any]:
    remedy = "if it stands for no value, add float('inf') or float('-inf') to missing="
    refuse_cell(name, cells, np.isinf(cells), "must be finite", remedy)
    return cells


def refuse_cell(name: Hashable, cells: NDArray[Any], bad: Any, rule: str, remedy: str) -> None:
    """Raise for the first cell of a column that is `bad`, if there is one."""
    if bad.any():
        row = int(np.argmax(bad))
        raise RowValueError(f"column {name!r} {rule}, but is {cells[row]:.10g}", row, f"; {remedy}")
