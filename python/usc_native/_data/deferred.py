"""Values that are made only when asked for, so that loading a result imports no pandas."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Deferred:
    make: Callable[..., Any]
    # They may be deferred too.
    arguments: tuple[Any, ...]


def made(value: Any) -> Any:
    if not isinstance(value, Deferred):
        return value
    arguments = [made(argument) for argument in value.arguments]
    try:
        return value.make(*arguments)
    except (ValueError, TypeError, LookupError, ArithmeticError, NotImplementedError) as error:
        raise ValueError(f"pandas cannot rebuild the saved row labels: {error}") from error
