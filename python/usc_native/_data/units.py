"""Astropy's units, kept as text. Astropy is imported only once some input has had a unit."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# None stands for bare numbers, and "" for a dimensionless quantity.
Unit: TypeAlias = str | None


@lru_cache(maxsize=256)
def parsed(unit: str) -> Any:
    """Astropy's unit. One that it does not know converts to nothing but itself."""
    from astropy import units

    with units.imperial.enable():
        return units.Unit(unit, parse_strict="silent")


@lru_cache(maxsize=256)
def as_text(unit: Any) -> str:
    """Text from which `parsed` gives back an equal unit."""
    if isinstance(unit, str):
        return as_text(parsed(unit))
    if not hasattr(unit, "is_equivalent"):
        raise TypeError(f"expected an Astropy unit or its name, not {unit!r}")
    text: str = unit.to_string()
    if parsed(text) == unit or not hasattr(unit, "bases"):
        return text
    from astropy.units import CompositeUnit

    # Astropy prints six digits of a scale, and cannot read the names of a user's own units.
    for form in (unit, unit.decompose()):
        exact = f"{float(form.scale)!r} {CompositeUnit(1, form.bases, form.powers)}"
        if parsed(exact) == unit:
            return exact
    return text


def unit_of(source: object) -> Unit:
    """That of a Quantity or of an Astropy column."""
    astropy = sys.modules.get("astropy.units")
    if astropy is None or not isinstance(source, np.ndarray):
        return None
    unit = getattr(source, "unit", None)
    return as_text(unit) if isinstance(unit, astropy.UnitBase | astropy.FunctionUnitBase) else None


def _is_logarithm(unit: str) -> bool:
    return hasattr(parsed(unit), "function_unit")


def of_differences(unit: Unit) -> Unit:
    """The unit of errors and spreads: two AB magnitudes differ by plain magnitudes."""
    return as_text(parsed(unit).function_unit) if unit and _is_logarithm(unit) else unit


def _raised(unit: Unit, power: float) -> Unit:
    step = of_differences(unit)
    try:
        return step and as_text(parsed(step) ** power)
    except ValueError:
        return f"({step})^{power:g}"


def squared(unit: Unit) -> Unit:
    """The unit of variances."""
    return _raised(unit, 2)


def root(unit: Unit) -> Unit:
    return _raised(unit, 0.5)


def of_logarithms(unit: Unit, function: str) -> Unit:
    """The unit of the "log10" or "log" of values. Astropy has none for most of the latter."""
    if not unit:
        return None
    decimal = f"dex({unit})"
    return decimal if function == "log10" and _is_logarithm(decimal) else f"{function} of {unit}"


@lru_cache(maxsize=256)
def of_products(unit: Unit, factor: float, factor_unit: Unit) -> Unit:
    """The unit of values times a factor. A bare one changes the unit: km times 1000 are metres."""
    if factor_unit is None and (unit is None or factor == 1):
        return unit
    if unit and _is_logarithm(unit):
        return None
    try:
        if factor_unit is not None:
            return as_text(parsed(unit or "") * parsed(factor_unit))
        from astropy import units

        scaled = units.Unit(parsed(unit) / abs(factor))
    except (ValueError, ZeroDivisionError):
        return None
    named = (x for x in scaled.find_equivalent_units(include_prefix_units=True) if x == scaled)
    return as_text(min(named, key=lambda x: (len(x.name), x.name), default=scaled))


def of_quotients(unit: Unit, divisor: Unit) -> Unit:
    """The unit of counts per exposure."""
    return unit if divisor is None else as_text(parsed(unit or "") / parsed(divisor))


def _refusal(name: str, own: str, wanted: Unit, model: str) -> ValueError:
    if wanted is None:
        return ValueError(
            f"{name} is in '{own}', but {model} has no unit; give both a unit, or neither"
        )
    if not wanted:
        return ValueError(f"{name} is in '{own}', but must be pure numbers")
    return ValueError(
        f"{name} is in '{own}', which cannot be converted to the '{wanted}' of {model}; "
        "convert it, or correct its unit"
    )


def _to(cells: Any, own: str, wanted: Unit, name: str, model: str) -> Any:
    from astropy.units import temperature

    if wanted is None:
        # Catalogues often leave colours and logarithms bare, and give their errors these units.
        if own in ("", "mag", "dex"):
            return cells
        raise _refusal(name, own, wanted, model)
    # Catalogues also say "mag" whatever the zero point.
    if {own, wanted} == {"mag", "mag(AB)"} or {own, wanted} == {"mag", "mag(ST)"}:
        return cells
    try:
        return parsed(own).to(parsed(wanted), cells, temperature())
    except (ValueError, TypeError):
        raise _refusal(name, own, wanted, model) from None


def linear_map(own: Unit, wanted: Unit, name: str, model: str) -> tuple[float, float]:
    """The factor and the offset that convert values. Bare numbers are in the wanted unit."""
    if own is None or own == wanted:
        return 1.0, 0.0
    if wanted and _is_logarithm(own) != _is_logarithm(wanted):
        steps = {of_differences(own), of_differences(wanted)}
        if len(steps) > 1:
            raise _refusal(name, own, wanted, model)
    offset = float(_to(0.0, own, wanted, name, model))
    if wanted and _is_logarithm(own) and _is_logarithm(wanted):
        return float(parsed(own).function_unit.to(parsed(wanted).function_unit)), offset
    # A long step, so that rounding in the offset does not reach the factor's digits.
    step = 2.0**40
    return (float(_to(step, own, wanted, name, model)) - offset) / step, offset


def converted(
    cells: NDArray[Any], own: Unit, wanted: Unit, name: str, model: str, *, differences: bool
) -> NDArray[Any]:
    """The cells of `name` in the unit of `model`. Bare numbers are taken to be in it already.

    Errors, widths and other `differences` ignore zero points: an error of 1 K is one of 1 °C.
    """
    if own is None or own == wanted:
        return cells
    cells = cells.astype(np.float64, copy=False)
    if not differences:
        return np.asarray(_to(cells, own, wanted, name, model))
    factor, _ = linear_map(of_differences(own), of_differences(wanted), name, model)
    return np.asarray(cells * abs(factor))


def suffix(unit: Unit) -> str:
    """What follows a number in text."""
    return f" {unit}" if unit else ""


def titled(name: str, unit: Unit) -> str:
    """A heading for a column or an axis."""
    return f"{name} [{unit}]" if unit else name
