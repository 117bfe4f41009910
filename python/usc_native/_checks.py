"""Checks of scalar arguments. Each returns the value in the type that the core takes."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np


def integer(name: str, value: object, low: int, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < low:
        raise ValueError(f"{name} must be at least {low}, not {value}")
    if int(value) > high:
        raise ValueError(f"{name} must be at most {high:,}, not {value}")
    return int(value)


def number(
    name: str, value: object, low: float, high: float = math.inf, *, exclude_low: bool = False
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    try:
        result = float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None
    if not (math.isfinite(result) and low <= result <= high) or (exclude_low and result == low):
        lower = f"above {low:g}" if exclude_low else f"at least {low:g}"
        upper = f"at most {high:g}" if math.isfinite(high) else "finite"
        raise ValueError(f"{name} must be {lower} and {upper}, not {value}")
    return result


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def choice(name: str, value: object, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
