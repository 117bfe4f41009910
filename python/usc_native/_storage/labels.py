"""What users call their rows and columns: names of many types, and arrays of them.

Text, integers, floats, booleans and null stand for themselves. Any other label is a record with
one field, such as ``{"tuple": ["a", 1]}``, that lists its parts.
"""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from .._data.deferred import Deferred, made
from .._data.matching import is_a
from .container import has_stored_type
from .forms import Length, Lengths, agree, expect

_PLAIN = frozenset({type(None), bool, int, float, str})
# A name in the time zone database. Libraries take some other names for paths, and read those.
_ZONE_NAME = re.compile(r"(?!dateutil)[\w+:-]+(/[\w+-]+)*", re.ASCII)


def _unsupported(value: object) -> TypeError:
    return TypeError(
        f"{value!r} cannot be saved, as a {type(value).__name__}; give ids, row labels and names "
        "as text, numbers, times or tuples of those"
    )


def zone_of(zone: Any) -> str | float | None:
    """Its name, or else its offset in seconds."""
    if zone is None:
        return None
    # Where zoneinfo, pytz and dateutil keep it.
    for attribute in ("key", "zone", "_filename"):
        if isinstance(name := getattr(zone, attribute, None), str):
            return name.rpartition("zoneinfo/")[2]
    if zone.utcoffset(None) is None:
        raise _unsupported(zone)
    return float(zone.utcoffset(None).total_seconds())


def checked_zone_name(name: object) -> Any:
    expect(isinstance(name, str) and _ZONE_NAME.fullmatch(name), "is not the name of a time zone")
    return name


def zone_from(stored: Any) -> dt.tzinfo | None:
    if isinstance(stored, str):
        return ZoneInfo(checked_zone_name(stored))
    return None if stored is None else dt.timezone(dt.timedelta(seconds=stored))


def _clock(time: dt.datetime | dt.time) -> list[Any]:
    return [time.replace(tzinfo=None).isoformat(), zone_of(time.tzinfo), time.fold]


def _datetime(text: str, zone: Any, fold: int) -> dt.datetime:
    return dt.datetime.fromisoformat(text).replace(tzinfo=zone_from(zone), fold=fold)


def _time(text: str, zone: Any, fold: int) -> dt.time:
    return dt.time.fromisoformat(text).replace(tzinfo=zone_from(zone), fold=fold)


def _timestamp(utc: np.datetime64, zone: Any) -> Any:
    time = import_module("pandas").Timestamp(utc)
    return time if zone is None else time.tz_localize("UTC").tz_convert(zone_from(zone))


def _duration(length: np.timedelta64) -> Any:
    return import_module("pandas").Timedelta(length)


def _period(ordinal: int, frequency: str) -> Any:
    return import_module("pandas").Period(ordinal=ordinal, freq=frequency)


def _interval(left: Any, right: Any, closed: str) -> Any:
    return import_module("pandas").Interval(left, right, closed)


def _pandas_null(of_times: bool) -> Any:
    return import_module("pandas").NaT if of_times else import_module("pandas").NA


def _tuple(*parts: Any) -> tuple[Any, ...]:
    return parts


def _ticks(time: Any) -> list[Any]:
    unit, step = np.datetime_data(time.dtype)
    return [int(time.astype(np.int64)), unit if step == 1 else f"{step}{unit}"]


def _is_pandas(*classes: str) -> Callable[[Any], bool]:
    return lambda x: is_a(x, "pandas", *classes)


def _is(kind: type) -> Callable[[Any], bool]:
    return lambda x: isinstance(x, kind)


@dataclass(frozen=True)
class _Type:
    matches: Callable[[Any], bool]
    parts: Callable[[Any], Any]
    make: Callable[..., Any]


# The first that matches counts, and pandas's times are kinds of Python's.
_TYPES = {
    "pandas_null": _Type(
        lambda x: type(x).__name__ in ("NAType", "NaTType"),
        lambda x: [type(x).__name__ == "NaTType"],
        _pandas_null,
    ),
    "pandas_time": _Type(_is_pandas("Timestamp"), lambda x: [x.asm8, zone_of(x.tz)], _timestamp),
    "pandas_duration": _Type(_is_pandas("Timedelta"), lambda x: [x.asm8], _duration),
    "pandas_period": _Type(_is_pandas("Period"), lambda x: [x.ordinal, x.freqstr], _period),
    "pandas_interval": _Type(
        _is_pandas("Interval"), lambda x: [x.left, x.right, x.closed], _interval
    ),
    "tuple": _Type(_is(tuple), list, _tuple),
    "bytes": _Type(_is(bytes), lambda x: [x.hex()], bytes.fromhex),
    "datetime": _Type(_is(dt.datetime), _clock, _datetime),
    "date": _Type(_is(dt.date), lambda x: [x.isoformat()], dt.date.fromisoformat),
    "time": _Type(_is(dt.time), _clock, _time),
    "timedelta": _Type(
        _is(dt.timedelta), lambda x: [x.days, x.seconds, x.microseconds], dt.timedelta
    ),
    "datetime64": _Type(_is(np.datetime64), _ticks, np.datetime64),
    "timedelta64": _Type(_is(np.timedelta64), _ticks, np.timedelta64),
    "decimal": _Type(_is(Decimal), lambda x: [str(x)], Decimal),
    "fraction": _Type(_is(Fraction), Fraction.as_integer_ratio, lambda a, b: Fraction(a, b)),
    "uuid": _Type(_is(UUID), lambda x: [str(x)], UUID),
    "posix_path": _Type(_is(PurePosixPath), lambda x: [str(x)], PurePosixPath),
    "windows_path": _Type(_is(PureWindowsPath), lambda x: [str(x)], PureWindowsPath),
}


def dump_label(label: Any) -> Any:
    if type(label) in _PLAIN:
        return label
    for name, each in _TYPES.items():
        if each.matches(label):
            return {name: [dump_label(part) for part in each.parts(label)]}
    if isinstance(label, np.generic) and has_stored_type(np.asarray(label)):
        return label.item()
    # Members of an IntEnum or a StrEnum equal their values.
    if isinstance(label, int | str):
        return int(label) if isinstance(label, int) else str.__str__(label)
    raise _unsupported(label)


def read_label(stored: Any) -> Any:
    """It is deferred if it takes pandas."""
    if type(stored) in _PLAIN:
        return stored
    expect(type(stored) is dict and len(stored) == 1, "is not a label")
    [(name, listed)] = stored.items()
    expect(name in _TYPES and type(listed) is list, "is not a label")
    parts = tuple(map(read_label, listed))
    if name.startswith("pandas_") or any(isinstance(part, Deferred) for part in parts):
        expect(name.startswith("pandas_") or name == "tuple", "is not a label")
        return Deferred(_TYPES[name].make, parts)
    try:
        label = _TYPES[name].make(*parts)
        hash(label)
    except (TypeError, AttributeError, LookupError, ArithmeticError, OSError) as error:
        raise ValueError(f"is not a {name}: {error}") from None
    return label


@dataclass(frozen=True)
class Label:
    deferred: bool = False

    def dump(self, value: Any) -> Any:
        return dump_label(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        return read_label(stored) if self.deferred else made(read_label(stored))


def _objects(*labels: Any) -> NDArray[Any]:
    return np.fromiter(labels, object, len(labels))


def _in_one_zone(labels: NDArray[Any]) -> dict[str, Any] | None:
    """A column of pandas's times as one array, which is many times quicker than a label each."""
    times = [x for x in labels if x is not None]
    if not (times and is_a(times[0], "pandas", "Timestamp") and len(set(map(type, times))) == 1):
        return None
    zone, unit = times[0].tzinfo, times[0].unit
    if zone is None or any(x.tzinfo != zone or x.unit != unit for x in times):
        return None
    utc = import_module("pandas").DatetimeIndex(labels).tz_convert(None).as_unit(unit)
    return {"utc": utc.to_numpy(), "zone": zone_of(zone)}


def _timestamps(utc: NDArray[Any], zone: Any) -> NDArray[Any]:
    times = import_module("pandas").DatetimeIndex(utc, tz="UTC").tz_convert(zone_from(zone))
    labels: NDArray[Any] = times.astype(object).to_numpy(copy=True)
    labels[np.isnat(utc)] = None
    return labels


@dataclass(frozen=True)
class Labels:
    """A flat array of any type, which may be deferred.

    One of objects is stored as a list, or as "utc" and "zone" if they are times of one zone.
    """

    length: Length

    def dump(self, value: Any) -> Any:
        if has_stored_type(value):
            return value
        return _in_one_zone(value) or list(map(dump_label, value))

    def read(self, stored: Any, lengths: Lengths) -> Any:
        if type(stored) is dict and stored.keys() == {"utc", "zone"}:
            utc = stored["utc"]
            expect(isinstance(utc, np.ndarray) and utc.dtype.kind == "M", "must hold times")
            return Deferred(_timestamps, (self.read(utc, lengths), read_label(stored["zone"])))
        is_array = isinstance(stored, np.ndarray) and stored.ndim == 1
        expect(is_array or type(stored) is list, "must be a flat array or a list")
        agree(self.length, len(stored), lengths)
        if is_array:
            return stored
        labels = tuple(map(read_label, stored))
        return Deferred(_objects, labels) if Deferred in map(type, labels) else _objects(*labels)
