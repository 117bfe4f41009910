"""Works out, from what the caller said, which columns describe each value's uncertainty."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .. import _checks
from .labelled import read
from .matching import is_a
from .table import Table, is_name
from .units import unit_of

# A column's name, or a float that holds for every row.
Source: TypeAlias = Hashable
ColumnRule: TypeAlias = str | float | Mapping[Any, Any] | list[Any]
ErrorRule: TypeAlias = ColumnRule | tuple[ColumnRule, ColumnRule]
CorrelationRule: TypeAlias = str | Mapping[tuple[Any, Any], Any]

# What a column of numbers holds. Thresholds stand beside the values that passed them too.
Role: TypeAlias = Literal["flags", "limits", "thresholds"]

LIMITS_REMEDY = "for limits beside measured values, use upper_limits= or lower_limits="
_LOWEST = {"errors": 0.0, "exposure": 0.0, "correlations": -1.0}
_EXACT_REMEDY = ". To mix in exact columns, pass a mapping that leaves them out"


class LimitSource(NamedTuple):
    """Where one column's upper limits (side -1) or lower limits (side 1) are marked or given."""

    source: Source
    side: int
    # None if the rows at hand are to show it.
    role: Role | None = None

    @property
    def argument(self) -> str:
        return "upper_limits" if self.side < 0 else "lower_limits"


@dataclass(frozen=True)
class Pairing:
    """Where one column's minus and plus errors, or its bounds, come from. Neither, if exact."""

    value: Hashable
    low: Source = None
    high: Source = None
    bounds: bool = False
    limits: tuple[LimitSource, ...] = ()
    # Set if the values are counts.
    exposure: Source = None

    @property
    def exact(self) -> bool:
        return self.low is None

    def uniform(self, confidence: float | None) -> bool:
        return self.bounds and confidence is None

    def describe(self, confidence: float | None) -> str:
        if self.exposure is not None:
            return f"counts per {self.exposure}"
        if self.exact:
            return "exact"
        if self.bounds:
            text = f"{self.low} to {self.high}"
        else:
            text = f"+/- {self.low}" if self.low == self.high else f"-{self.low} +{self.high}"
        return text if confidence is None else f"{text} ({100 * confidence:g}%)"


def _constant(table: Table, argument: str, entry: Any, value: Hashable) -> float:
    """A Quantity that holds for every row, in the unit of its value."""
    title = f"{argument} for {value!r}"
    if argument == "exposure":
        raise TypeError(f"{title} is a Quantity; pass a bare number, or a column that has the unit")
    wanted = "" if argument == "correlations" else table.column(value, "values").unit
    given = read(title, entry).in_units([wanted], repr(value), differences=argument == "errors")
    return _checks.number(title, float(given.values), _LOWEST.get(argument, -1e308))


def _source(table: Table, argument: str, entry: object, value: Hashable) -> Source:
    if unit_of(entry) is not None and np.ndim(entry) == 0:  # type: ignore[arg-type]
        return _constant(table, argument, entry, value)
    name = entry.replace("{}", str(value)) if isinstance(entry, str) else entry
    if isinstance(name, str):
        table.require(
            name,
            argument,
            _EXACT_REMEDY if name != entry and argument in ("errors", "lower", "upper") else "",
        )
        return name
    if not isinstance(name, Hashable):
        raise TypeError(f"{argument} must name a column for {value!r}, not {type(name).__name__}")
    # Frames made from arrays have integers for names.
    if not isinstance(name, float) and name in table:
        return name
    if isinstance(name, tuple):
        table.require(name, argument)
    return _checks.number(f"{argument} for {value!r}", name, _LOWEST.get(argument, -1e308))


def _entries(
    table: Table, argument: str, rule: object, values: Sequence[Hashable]
) -> dict[Hashable, object]:
    """What a template, a number, a list or a mapping says about each value column."""
    if rule is None:
        return {}
    if is_a(rule, "pandas", "Series") and any(is_name(x, rule) for x in values):  # type: ignore[arg-type]
        rule = dict(rule.items())  # type: ignore[attr-defined]
    if isinstance(rule, Mapping):
        for value in rule:
            if value not in values:
                table.require(value, argument)
        return {value: rule[value] for value in values if rule.get(value) is not None}
    single = is_name(rule, table) or getattr(rule, "ndim", 1) == 0
    if isinstance(rule, Collection) and not isinstance(rule, str | Set) and not single:
        if len(rule) != len(values):
            raise ValueError(f"{argument} lists {len(rule)} columns, for {len(values)} values")
        return {value: x for value, x in zip(values, rule, strict=True) if x is not None}
    if isinstance(rule, str) and "{}" not in rule and len(values) > 1:
        raise ValueError(
            f"{argument} has {rule!r} for several values; give a template such as '{{}}_error', "
            "where {} stands for the value's name, or a mapping from values to columns"
        )
    return dict.fromkeys(values, rule)


def _both_sides(
    low: dict[Hashable, object], high: dict[Hashable, object], sides: str, remedy: str = ""
) -> dict[Hashable, object]:
    for value in (*low, *high):
        if value not in low or value not in high:
            raise ValueError(f"{value!r} needs both {sides}, but has only one{remedy}")
    return {value: (low[value], high[value]) for value in low}


def _error_entries(
    table: Table, errors: object, values: Sequence[Hashable]
) -> dict[Hashable, object]:
    def is_rule(x: object) -> bool:
        return isinstance(x, Mapping | list) or (isinstance(x, str) and "{}" in x)

    if isinstance(errors, list) and len(errors) == 2 and all(map(is_rule, errors)):
        errors = tuple(errors)
    if not isinstance(errors, tuple) or len(errors) != 2 or is_name(errors, table):
        return _entries(table, "errors", errors, values)
    minus, plus = (_entries(table, "errors", side, values) for side in errors)
    return _both_sides(minus, plus, "a minus and a plus error")


def pair_columns(
    table: Table, values: Sequence[Hashable], errors: object, lower: object, upper: object
) -> list[Pairing]:
    bounds = _both_sides(
        _entries(table, "lower", lower, values),
        _entries(table, "upper", upper, values),
        "a lower and an upper bound",
        f"; {LIMITS_REMEDY}",
    )
    entries = _error_entries(table, errors, values)
    # A template covers the columns that bounds leave, provided that they leave some.
    general = not isinstance(errors, tuple) or not is_name(errors, table)
    general &= isinstance(
        errors[0] if isinstance(errors, tuple) and len(errors) == 2 else errors, str
    )
    pairings = []
    for value in values:
        bounded = value in bounds
        if bounded and value in entries and not (general and len(bounds) < len(values)):
            raise ValueError(f"{value!r} has both errors and bounds; drop one, or {LIMITS_REMEDY}")
        if not bounded:
            table.require(value, "values")
        entry = bounds.get(value, entries.get(value))
        if entry is None:
            pairings.append(Pairing(value))
            continue
        sides: Any = (entry, entry)
        if isinstance(entry, tuple | list) and len(entry) == 2:
            sides = entry if bounded or not is_name(entry, table) else sides
        arguments = ("lower", "upper") if bounded else ("errors", "errors")
        low, high = (_source(table, a, x, value) for a, x in zip(arguments, sides, strict=True))
        pairings.append(Pairing(value, low, high, bounded))
    return pairings


def pair_limits(table: Table, pairings: list[Pairing], rule: object, side: int) -> list[Pairing]:
    """The pairings with their limits on one side. A template covers the columns that it finds."""
    argument = LimitSource(None, side).argument
    entries = _entries(table, argument, rule, [p.value for p in pairings])
    if isinstance(rule, str):
        entries = {x: rule for x in entries if rule.replace("{}", str(x)) in table} or entries
    if any(isinstance(entry, bool) for entry in entries.values()):
        raise TypeError(f"{argument} must name columns of flags or of limits, not be True or False")
    own = {x: LimitSource(_source(table, argument, entry, x), side) for x, entry in entries.items()}
    return [replace(p, limits=(*p.limits, own[p.value])) if p.value in own else p for p in pairings]


def pair_exposures(table: Table, pairings: list[Pairing], rule: object) -> list[Pairing]:
    """The pairings as counts. One column may be the exposure of all."""
    if rule is None:
        return pairings
    values = [p.value for p in pairings]
    shared = isinstance(rule, str)
    entries = dict.fromkeys(values, rule) if shared else _entries(table, "exposure", rule, values)
    for p in pairings:
        if not p.exact or p.limits:
            raise ValueError(f"exposure makes {p.value!r} a count, which has no errors or limits")
        if p.value not in entries:
            raise ValueError(
                f"exposure has none for {p.value!r}; all values must be counts, or none"
            )
    return [
        replace(p, exposure=_source(table, "exposure", entries[p.value], p.value)) for p in pairings
    ]


def pair_correlations(
    table: Table, values: Sequence[Hashable], normal: Sequence[bool], rule: object
) -> dict[tuple[int, int], Source]:
    """The source of the correlation of each pair of column numbers that has one."""
    found: dict[tuple[int, int], Source] = {}
    numbers = {value: j for j, value in enumerate(values) if normal[j]}
    if isinstance(rule, str) and rule.count("{}") == 2:
        start, middle, end = rule.split("{}")
        for a, b in combinations(numbers, 2):
            for name in (f"{start}{b}{middle}{a}{end}", f"{start}{a}{middle}{b}{end}"):
                if name in table:
                    found[numbers[a], numbers[b]] = name
        if not found:
            raise ValueError(
                f"correlations={rule!r} names no column of the frame for any two values that "
                "have errors; correct the template or leave it out"
            )
    elif isinstance(rule, Mapping):
        for pair, entry in rule.items():
            if not (isinstance(pair, tuple) and len(pair) == len(set(pair) & set(numbers)) == 2):
                raise ValueError(
                    f"correlations has the key {pair!r}, which is not a pair of values with errors"
                )
            i, j = sorted(numbers[value] for value in pair)
            if (i, j) in found:
                raise ValueError(f"correlations has the pair {pair!r} in both orders")
            found[i, j] = _source(table, "correlations", entry, pair)
    elif rule is not None:
        raise (ValueError if isinstance(rule, str) else TypeError)(
            "correlations must be a template such as '{}_{}_corr', or a mapping from pairs of "
            f"values to columns, not {rule!r}"
        )
    return found
