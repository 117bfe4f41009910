"""Reads an array of any library together with its masks, units and labels."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from .._types import Floats
from . import units
from .columns import OWN_ERRORS, is_null, is_ufloat
from .matching import column_order, is_a
from .table import Table, is_table
from .units import Unit

_PLAIN = (int, float, np.generic, str, bytes, type(None))


@dataclass(frozen=True, eq=False)
class Labelled:
    """An argument as C-ordered floats, with NaN where it was masked."""

    name: str
    values: Floats
    # One unit for all, or one for each place along the last axis.
    units: tuple[Unit, ...] = (None,)
    # The labels along the first axis, as a pandas index, and those along the last.
    rows: Any = None
    columns: Sequence[Hashable] | None = None
    # xarray's name for each axis.
    dimensions: tuple[Hashable, ...] | None = None
    library: str | None = None

    def in_units(self, wanted: Sequence[Unit], model: str, *, differences: bool) -> Labelled:
        """In one unit, or in one for each column, to which the last axis is then broadcast."""
        if self.units == (None,) or self.units == tuple(wanted):
            return self
        size = max(len(self.units), len(wanted))
        if len(wanted) > 1 and self.values.shape[-1:] not in ((), (1,), (len(wanted),)):
            raise ValueError(
                f"{self.name} has the shape {self.values.shape}, but {model} has "
                f"{len(wanted)} columns"
            )
        own, new = (tuple(x) * (size // len(x)) for x in (self.units, wanted))
        if len(set(own)) == len(set(new)) == 1:
            values = units.converted(
                self.values, own[0], new[0], self.name, model, differences=differences
            )
            return replace(self, values=values, units=new[:1])
        values = np.array(np.broadcast_to(self.values, (*self.values.shape[:-1], size)), order="C")
        for j in range(size):
            values[..., j] = units.converted(
                values[..., j],
                own[j],
                new[j],
                f"column {j} of {self.name}",
                f"that column of {model}",
                differences=differences,
            )
        return replace(self, values=values, units=new)

    def in_one_unit(self, *, differences: bool = False) -> Labelled:
        first = next((unit for unit in self.units if unit is not None), None)
        return self.in_units([first], "its first column", differences=differences)

    def in_column_order(
        self, wanted: Sequence[Hashable] | None, model: str, *, renamed: bool = False
    ) -> Labelled:
        order = column_order(self.name, self.columns, model, wanted, renamed=renamed)
        if order is None:
            return self
        own = self.units if len(self.units) == 1 else tuple(self.units[j] for j in order)
        return replace(self, values=self.values.take(order, axis=-1), units=own, columns=wanted)


def _is_plain(items: Sequence[Any]) -> bool:
    """Whether NumPy can read these nested lists without losing a mask, a unit or a label."""
    kinds = set(map(type, items))
    while kinds and kinds <= {list, tuple}:
        # The last level is by far the longest, and is never copied.
        kinds = set(map(type, chain.from_iterable(items)))
        if kinds <= {list, tuple}:
            items = list(chain.from_iterable(items))
    return all(kind is np.ndarray or issubclass(kind, _PLAIN) for kind in kinds)


def is_annotated(source: Any) -> bool:
    """Whether `numpy.asarray` would lose a mask, a unit or a label."""
    if isinstance(source, list | tuple):
        return not _is_plain(source)
    masked = isinstance(source, np.ndarray) and hasattr(source, "mask")
    has_unit = units.unit_of(source) is not None
    return masked or has_unit or is_table(source) or is_a(source, "xarray", "DataArray")


def alike(parts: Sequence[Labelled], *, differences: bool = False) -> list[Labelled]:
    """The parts with the columns and the units of the first that has any."""
    named = next((part for part in parts if part.columns is not None), None)
    if named is not None:
        for part in parts:
            if part.columns is not None and len(part.columns) != len(named.columns or ()):
                raise ValueError(
                    f"{part.name} has the columns {list(part.columns)}, but {named.name} has "
                    f"{list(named.columns or ())}; pass the same columns"
                )
        parts = [part.in_column_order(named.columns, named.name) for part in parts]
    measured = [part for part in parts if part.units != (None,)]
    if not measured:
        return list(parts)
    size = max(len(part.units) for part in measured)
    wanted = [
        next(
            filter(lambda unit: unit is not None, (x.units[j % len(x.units)] for x in measured)),
            None,
        )
        for j in range(size)
    ]
    model = measured[0].name
    return [part.in_units(wanted, model, differences=differences) for part in parts]


def joined(name: str, values: Floats, parts: Sequence[Labelled]) -> Labelled:
    """Values that were put together from parts that are `alike`, with what those had."""
    return Labelled(
        name,
        values,
        next((part.units for part in parts if part.units != (None,)), (None,)),
        columns=next((part.columns for part in parts if part.columns is not None), None),
        library=parts[0].library,
    )


def with_dimensions_of(model: Any, source: Any) -> Any:
    """A DataArray with its dimensions in the order of another's, if it has the same ones."""
    both = is_a(model, "xarray", "DataArray") and is_a(source, "xarray", "DataArray")
    return source.transpose(*model.dims) if both and set(source.dims) == set(model.dims) else source


def _from_parts(name: str, items: Any, differences: bool) -> Labelled:
    parts = [
        Labelled(name, np.array(np.nan))
        if is_null(item)
        else read(f"{name}[{i}]", with_dimensions_of(items[0], item), differences=differences)
        for i, item in enumerate(items)
    ]
    if not any(part.values.ndim for part in parts):
        own = tuple(part.units[0] for part in parts)
        values = np.array([part.values for part in parts])
        return Labelled(name, values, own[:1] if len(set(own)) == 1 else own)
    parts = alike(parts, differences=differences)
    shape = max((part.values.shape for part in parts), key=len)
    for part, item in zip(parts, items, strict=True):
        if part.values.shape != shape and not is_null(item):
            raise ValueError(
                f"{name} must be a rectangular array of numbers, but {part.name} has the shape "
                f"{part.values.shape}, and another {shape}"
            )
    return joined(name, np.array([np.broadcast_to(x.values, shape) for x in parts]), parts)


def _from_array(name: str, source: Any, copy: bool, differences: bool) -> Labelled:
    try:
        array = np.asanyarray(source)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biufO" or source is None:
        kind = "None" if source is None else "text" if array.dtype.kind in "SUT" else array.dtype
        raise TypeError(f"{name} must hold real numbers, not {kind}")
    unit = units.unit_of(array)
    # NumPy's masked arrays and Astropy's have no base class in common.
    if hasattr(array, "mask"):
        array, copy = np.where(array.mask, np.nan, np.asarray(array)), False
    if array.dtype == object and array.ndim and array.size:
        kinds = set(map(type, array.flat))
        if not all(issubclass(kind, _PLAIN) for kind in kinds):
            return _from_parts(name, array.tolist(), differences)
    try:
        values = (np.array if copy else np.asarray)(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        if any(map(is_ufloat, set(map(type, array.flat)))):
            raise TypeError(f"{name} {OWN_ERRORS}") from None
        raise TypeError(f"{name} must hold real numbers: {error}") from None
    return Labelled(name, values, (unit,))


def of_table(name: str, table: Table, values: Floats) -> Labelled:
    """The numbers of all its columns, which have been read."""
    own = table.units(table.names) or (None,)
    dimensions = None if table.dimension is None else (table.dimension, "variable")
    return Labelled(name, values, own, table.index, table.names, dimensions, table.library)


def read(
    name: str, source: Any, *, copy: bool = False, differences: bool = False, infinite: bool = False
) -> Labelled:
    """An array, a table, a series, a DataArray, or nested lists of these.

    Parts in different units are converted to the first one's, as `differences` if they are such.
    A table may have `infinite` cells only if that is said.
    """
    if type(source) is np.ndarray and source.dtype == np.float64:
        return Labelled(name, source.copy() if copy else np.asarray(source, order="C"))
    if isinstance(source, list | tuple):
        if _is_plain(source):
            return _from_array(name, source, copy, differences)
        return _from_parts(name, source, differences)
    if is_table(source):
        table = Table(source)
        return of_table(name, table, table.matrix(table.names, name, infinite=infinite))
    if hasattr(source, "nnz"):
        raise TypeError(f"{name} is sparse, which is not supported; pass its toarray()")
    if is_a(source, "xarray", "DataArray"):
        given = _from_array(name, source.data, copy, differences)
        labels = [source.indexes.get(dimension) for dimension in source.dims] or [None]
        columns = None if labels[-1] is None else labels[-1].tolist()
        return replace(given, rows=labels[0], columns=columns, dimensions=source.dims)
    if is_a(source, "pandas", "Series"):
        given = _from_array(name, source.values, copy, differences)
        columns = source.index.tolist() if given.values.ndim == 1 else given.columns
        return replace(given, rows=source.index, columns=columns)
    return _from_array(name, source, copy, differences)
