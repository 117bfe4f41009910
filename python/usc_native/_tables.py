"""Results as data frames."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._data import Schema
from ._data.matching import is_a
from ._data.units import Unit, parsed
from ._types import Bools


def _default_library() -> str:
    for library in ("pandas", "polars", "pyarrow"):
        if find_spec(library):
            return library
    raise ImportError("results as frames need pandas, Polars or PyArrow; install one of them")


def _with_mask(cells: NDArray[Any], null: Bools) -> Any:
    present = cells[~null].tolist()
    # NumPy would make floats of a mix of small integers and those that need all 64 bits.
    unsigned = set(map(type, present)) == {int} and 0 <= min(present) <= max(present) < 2**64
    values = np.array(present, dtype=np.uint64 if unsigned and max(present) >= 2**63 else None)
    masked = np.ma.array(np.zeros(len(cells), values.dtype), mask=True)
    masked[~null] = values
    return masked


def _own_copy(cells: Any, library: str) -> Any:
    """A column that the frame may keep and change, in a form that its library understands."""
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype == object:
        null = np.array([cell is None for cell in cells], dtype=bool)
        if library == "astropy":
            return _with_mask(cells, null)
        if set(map(type, cells[~null])) == {int}:
            integers = _with_mask(cells, null)
            if integers.dtype.kind in "iu":
                return _nullable(integers, library)
    if cells.dtype.kind in "OUT" and library in ("polars", "pyarrow"):
        return cells.tolist()
    return cells.copy()


def _nullable(integers: Any, library: str) -> Any:
    """The library's own integers with nulls, which join with the column that they came from."""
    import narwhals.stable.v2 as nw

    if library == "pandas":
        return import_module(library).arrays.IntegerArray(integers.data, integers.mask)
    dtype = nw.UInt64 if integers.dtype.kind == "u" else nw.Int64
    return nw.new_series("", integers.tolist(), dtype, backend=import_module(library)).to_native()


def table(
    schema: Schema, columns: Mapping[str, Any], units: Mapping[str, Unit] | None = None
) -> Any:
    """A frame of these columns, in the library that the user's data came from.

    Only Astropy's tables hold `units`, so arrays and dicts that had any come back as one.
    """
    known = {name: unit for name, unit in (units or {}).items() if unit}
    library = schema.library or ("astropy" if known else _default_library())
    copies = {name: _own_copy(cells, library) for name, cells in columns.items()}
    if library == "astropy":
        from astropy.table import Table

        frame = Table(copies, copy=False)
        for name, unit in known.items():
            frame[name].unit = parsed(unit)
        return frame
    import narwhals.stable.v2 as nw

    return nw.from_dict(copies, backend=import_module(library)).to_native()


def object_table(schema: Schema, columns: Mapping[str, Any]) -> Any:
    """A frame with a row per object: its ids, then these columns."""
    schema = schema.with_row_labels()
    ids = {
        f"{name}_id" if name in columns else name: cells
        for name, cells in schema.id_columns.items()
    }
    frame = table(schema, {**ids, **columns})
    for name, zone in zip(ids, schema.id_zones, strict=False):
        if zone and schema.library != "astropy":
            import narwhals.stable.v2 as nw

            local = nw.col(name).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
            frame = nw.from_native(frame).with_columns(local).to_native()
    if schema.index is not None and is_a(frame, "pandas", "DataFrame"):
        # pandas aligns by row label, so a result must carry the labels of the rows it came from.
        clash = not ids.keys().isdisjoint(schema.index.names)
        frame.index = (
            schema.index.set_names([None] * schema.index.nlevels) if clash else schema.index.copy()
        )
    return frame
