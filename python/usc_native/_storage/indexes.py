"""pandas's indexes, as plain arrays. They are read without pandas, and made when a frame is."""

from __future__ import annotations

import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from .._data.deferred import Deferred
from .forms import (
    Array,
    Flag,
    Form,
    Integer,
    Length,
    Lengths,
    List,
    Nullable,
    Record,
    Text,
    agree,
    expect,
)
from .labels import Label, Labels, zone_from, zone_of

_ANY_INTEGER = Integer(-(2**63))
_NAME = Label(deferred=True)
# Such as "Int64" and "timestamp[ns, tz=Asia/Tokyo][pyarrow]", but none that names a file.
_DTYPE_NAME = re.compile(r"(?!.*(dateutil|\.\.|=/))\w+(\[[\w ,=/+:-]+\])*", re.ASCII)


def _listed(*items: Any) -> list[Any]:
    return list(items)


def _range(name: Any, start: int, stop: int, step: int) -> Any:
    return import_module("pandas").RangeIndex(start, stop, step, name=name)


def _multi(names: list[Any], levels: list[Any], codes: Any) -> Any:
    return import_module("pandas").MultiIndex(levels, list(codes), names=names)


def _categorical(name: Any, categories: Any, codes: Any, ordered: bool) -> Any:
    pd = import_module("pandas")
    return pd.CategoricalIndex(pd.Categorical.from_codes(codes, categories, ordered), name=name)


def _intervals(name: Any, left: Any, right: Any, closed: str) -> Any:
    return import_module("pandas").IntervalIndex.from_arrays(left, right, closed, name=name)


def _periods(name: Any, ordinals: Any, frequency: str) -> Any:
    return import_module("pandas").PeriodIndex.from_ordinals(ordinals, freq=frequency, name=name)


def _times(name: Any, utc: Any, zone: Any, frequency: str | None) -> Any:
    pd = import_module("pandas")
    expect(utc.dtype.kind in "mM", "they are not times")
    index = pd.Index(utc, name=name)
    if zone is not None:
        index = pd.DatetimeIndex(index).tz_localize("UTC").tz_convert(zone_from(zone))
    # The labels matter more than their frequency, whose names change between versions of pandas.
    with suppress(ValueError):
        index = type(index)(index, freq=frequency)
    return index


def _values(name: Any, values: Any, dtype: str | None) -> Any:
    expect(dtype is None or _DTYPE_NAME.fullmatch(dtype), "their dtype is unknown")
    return import_module("pandas").Index(
        values, dtype=dtype or values.dtype, name=name, tupleize_cols=False
    )


def _dtype_name(index: Any) -> str | None:
    """That of an extension's dtype, if pandas can make the dtype from it."""
    with suppress(TypeError, NotImplementedError):
        import_module("pandas").api.types.pandas_dtype(str(index.dtype))
        return str(index.dtype) if _DTYPE_NAME.fullmatch(str(index.dtype)) else None
    return None


def _parts(index: Any, *, may_be_range: bool) -> tuple[str, tuple[Any, ...]]:
    pd, name = import_module("pandas"), index.name
    if may_be_range and isinstance(index, pd.RangeIndex):
        return "range", (name, index.start, index.stop, index.step)
    if isinstance(index, pd.MultiIndex):
        return "multi", (index.names, index.levels, index.codes)
    if isinstance(index, pd.CategoricalIndex):
        return "categorical", (name, index.categories, index.codes, index.ordered)
    if isinstance(index, pd.IntervalIndex):
        return "intervals", (name, index.left, index.right, index.closed)
    if isinstance(index, pd.PeriodIndex):
        return "periods", (name, index.asi8, index.freqstr)
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        zone = zone_of(getattr(index, "tz", None))
        utc = index if zone is None else index.tz_convert(None)
        return "times", (name, utc.to_numpy(), zone, index.freqstr)
    if isinstance(index.dtype, np.dtype):
        return "values", (name, index.to_numpy(), None)
    values = np.where(index.isna(), None, index.astype(object).to_numpy())
    return "values", (name, values, _dtype_name(index))


def _deferred_list(items: Any) -> Deferred:
    return Deferred(_listed, tuple(items))


@dataclass(frozen=True)
class Index:
    length: Length

    def _kinds(self) -> dict[str, tuple[Any, dict[str, Form]]]:
        n, inner = self.length, Index(None)
        ends = Index(n)
        return {
            "range": (_range, dict.fromkeys(("start", "stop", "step"), _ANY_INTEGER)),
            "multi": (
                _multi,
                {
                    "name": List(_NAME, make=_deferred_list),
                    "levels": List(inner, make=_deferred_list),
                    "codes": Array(Integer(-1), None, n),
                },
            ),
            "categorical": (
                _categorical,
                {"categories": inner, "codes": Array(Integer(-1), n), "ordered": Flag()},
            ),
            "intervals": (_intervals, {"left": ends, "right": ends, "closed": Text()}),
            "periods": (_periods, {"ordinals": Array(_ANY_INTEGER, n), "frequency": Text()}),
            "times": (_times, {"utc": Labels(n), "zone": Label(), "frequency": Nullable(Text())}),
            "values": (_values, {"values": Labels(n), "dtype": Nullable(Text())}),
        }

    def _record(self, kind: str) -> Record:
        return Record(tuple, {"kind": Text(), "name": _NAME, **self._kinds()[kind][1]})

    def dump(self, value: Any) -> Any:
        kind, parts = _parts(value, may_be_range=self.length is not None)
        return self._record(kind).dump((kind, *parts))

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is dict, "must be a record")
        kind = Text(self._kinds()).read(stored.get("kind"), lengths)
        _, *parts = self._record(kind).read(stored, lengths)
        if kind == "range":
            # A range of any length takes a few bytes, so only the rows themselves may be one.
            rows = range(*parts[1:])
            expect(self.length and not rows[sys.maxsize :], "must not be a range")
            agree(self.length, len(rows), lengths)
        return Deferred(self._kinds()[kind][0], tuple(parts))
