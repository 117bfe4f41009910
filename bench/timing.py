"""Timing that all benchmarks share."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def best_time(call: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The shortest of several runs in seconds, which noise affects least, and the last result."""
    shortest = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        shortest = min(shortest, time.perf_counter() - start)
    return shortest, result
