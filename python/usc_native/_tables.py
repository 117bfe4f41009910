"""Results as data frames."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from ._data import Schema
from ._data.units import Unit, parsed


def _default_library() -> str:
    for library in ("pandas", "polars", "pyarrow"):
        if find_spec(library):
            return library
    raise ImportError("results as frames need pandas, Polars or PyArrow; install one of them")


def _own_copy(cells: Any, library: str) -> Any:
    """A column that the frame may keep and change, in a form that its library understands."""
    if not isinstance(cells, np.ndarray):
        return cells
    if cells.dtype.kind in "OUT" and library in ("polars", "pyarrow"):
        return cells.tolist()
    if cells.dtype == object and library == "astropy":
        null = np.array([cell is None for cell in cells], dtype=bool)
        filler: Any = cells[np.argmin(null)] if len(cells) else None
        return np.ma.array(np.where(null, filler, cells).tolist(), mask=null)
    return cells.copy()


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
    ids = {
        f"{name}_id" if name in columns else name: cells
        for name, cells in schema.id_columns.items()
    }
    frame = table(schema, {**ids, **columns})
    if schema.index is not None:
        # pandas joins by row label, so a result must carry the labels of the rows it came from.
        clash = not ids.keys().isdisjoint(schema.index.names)
        frame.index = (
            schema.index.set_names([None] * schema.index.nlevels) if clash else schema.index.copy()
        )
    return frame
