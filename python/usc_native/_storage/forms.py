"""The kinds of field that a document has. Each turns a value into plain data, and checks it on the
way back.

Lengths are named, such as "objects". The first field to use a name sets it, and all others must
agree.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, is_dataclass
from dataclasses import fields as dataclass_fields
from typing import Any, Protocol, TypeAlias

import numpy as np

Lengths: TypeAlias = dict[str, int]
Length: TypeAlias = str | int | None

LARGEST = float(np.finfo(np.float64).max)
SMALLEST = math.ulp(0.0)


def expect(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def agree(length: Length, found: int, lengths: Lengths) -> None:
    wanted = lengths.setdefault(length, found) if isinstance(length, str) else length
    expect(wanted in (None, found), f"has the length {found}, not {wanted}")


class Form(Protocol):
    def dump(self, value: Any) -> Any: ...

    def read(self, stored: Any, lengths: Lengths) -> Any: ...


class Flag:
    def dump(self, value: Any) -> Any:
        return bool(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is bool, "must be true or false")
        return stored


@dataclass(frozen=True)
class Text:
    choices: Collection[str] | None = None

    def dump(self, value: Any) -> Any:
        return str(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is str, "must be text")
        expect(self.choices is None or stored in self.choices, "is not one of its choices")
        return stored


@dataclass(frozen=True)
class Integer:
    low: int = 0
    # A number, or the name of a length.
    below: int | str = 2**63
    # The length that this number is.
    counts: str | None = None

    def dump(self, value: Any) -> Any:
        return int(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        below = lengths[self.below] if isinstance(self.below, str) else self.below
        expect(type(stored) is int and self.low <= stored < below, "must be an integer in range")
        agree(self.counts, stored, lengths)
        return stored


@dataclass(frozen=True)
class Number:
    """Finite, unless the bounds or `nan` say otherwise."""

    low: float = -LARGEST
    high: float = LARGEST
    nan: bool = False

    def dump(self, value: Any) -> Any:
        return float(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) in (int, float) and not math.inf > abs(stored) > LARGEST, "is no float")
        self.check(stored, stored, math.isnan(stored))
        return float(stored)

    def check(self, lowest: float, highest: float, has_nan: bool) -> None:
        bad = lowest < self.low or highest > self.high or (has_nan and not self.nan)
        expect(not bad, "has a number that is out of range")


FINITE, POSITIVE, NOT_NEGATIVE = Number(), Number(SMALLEST), Number(0)
ANY_NUMBER = Number(-math.inf, math.inf, nan=True)
# Sums of shares may pass 1 by rounding.
SHARE = Number(0, 1 + 1e-6)


class Array:
    """Of int64, float64 or bool, as `cells` says."""

    def __init__(
        self, cells: Integer | Number | Flag, *shape: Length, rising: bool = False
    ) -> None:
        self._cells, self._shape, self._rising = cells, shape, rising
        self._dtype = {Integer: np.int64, Number: np.float64, Flag: np.bool_}[type(cells)]

    def dump(self, value: Any) -> Any:
        return np.asarray(value, self._dtype)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(
            isinstance(stored, np.ndarray)
            and (stored.dtype, stored.ndim) == (self._dtype, len(self._shape)),
            f"must be an array of {np.dtype(self._dtype)} with {len(self._shape)} axes",
        )
        for length, found in zip(self._shape, stored.shape, strict=True):
            agree(length, found, lengths)
        if stored.size and isinstance(self._cells, Integer):
            for end in (stored.min(), stored.max()):
                self._cells.read(int(end), lengths)
        elif stored.size and isinstance(self._cells, Number):
            lowest, highest = (end.reduce(stored, axis=None) for end in (np.fmin, np.fmax))
            self._cells.check(lowest, highest, bool(np.isnan(stored).any()))
        expect(not self._rising or (stored[1:] > stored[:-1]).all(), "must be in rising order")
        return stored


@dataclass(frozen=True)
class Nullable:
    form: Form

    def dump(self, value: Any) -> Any:
        return None if value is None else self.form.dump(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        return None if stored is None else self.form.read(stored, lengths)


def _read_part(place: object, form: Form, stored: Any, lengths: Lengths) -> Any:
    try:
        return form.read(stored, lengths)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


@dataclass(frozen=True)
class List:
    item: Form
    length: Length = None
    make: Callable[[Any], Any] = tuple

    def dump(self, value: Any) -> Any:
        return [self.item.dump(x) for x in (value.items() if self.make is dict else value)]

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is list, "must be a list")
        agree(self.length, len(stored), lengths)
        return self.make(_read_part(i, self.item, x, lengths) for i, x in enumerate(stored))


@dataclass(frozen=True)
class Record:
    """A dataclass or a named tuple by its attributes, or a plain tuple by its order."""

    kind: Any
    # By their stored names, which are the attributes' without a leading underscore.
    fields: Mapping[str, Form]
    # The attributes of those that are called otherwise.
    renamed: Mapping[str, str] = field(default_factory=dict)
    # Attributes that are not stored, with the values that they get.
    unstored: Mapping[str, Any] = field(default_factory=dict)
    # Lengths that hold only within one record.
    own_lengths: Collection[str] = ()
    # Raises ValueError if the fields of a value do not go together.
    check: Callable[[Any], None] | None = None

    def all_attributes(self) -> list[str]:
        if is_dataclass(self.kind):
            return [each.name for each in dataclass_fields(self.kind)]
        return list(self.kind._fields)

    def stored_attributes(self) -> list[str]:
        known = self.all_attributes()
        return [self.renamed.get(x, x if x in known else f"_{x}") for x in self.fields]

    def dump(self, value: Any) -> Any:
        if self.kind is not tuple:
            value = [getattr(value, name) for name in self.stored_attributes()]
        pairs = zip(self.fields.items(), value, strict=True)
        return {name: form.dump(part) for (name, form), part in pairs}

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is dict, "must be a record")
        for name in sorted(stored.keys() ^ self.fields.keys()):
            raise ValueError(f"{name!r:.40} is {'unknown' if name in stored else 'missing'}")
        parts = [_read_part(x, form, stored[x], lengths) for x, form in self.fields.items()]
        for length in self.own_lengths:
            lengths.pop(length, None)
        if self.kind is tuple:
            value = tuple(parts)
        else:
            named = dict(zip(self.stored_attributes(), parts, strict=True))
            value = self.kind(**named, **self.unstored)
        if self.check:
            self.check(value)
        return value


@dataclass(frozen=True)
class OneOf:
    """One of several records, with its name in the field "kind"."""

    records: Mapping[str, Record]

    def dump(self, value: Any) -> Any:
        for name, record in self.records.items():
            if type(value) is record.kind:
                return {"kind": name} | record.dump(value)
        raise TypeError(f"a {type(value).__name__} cannot be saved")

    def read(self, stored: Any, lengths: Lengths) -> Any:
        expect(type(stored) is dict, "must be a record")
        kind = _read_part("kind", Text(self.records), stored.get("kind"), lengths)
        return self.records[kind].read({x: stored[x] for x in stored if x != "kind"}, lengths)
