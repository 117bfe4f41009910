"""Timing that all benchmarks share."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def best_time(
    call: Callable[[], Result], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Result]:
    """The shortest of several runs in seconds, which noise affects least, and the last result."""
    shortest = math.inf
    for _ in range(repeats):
        start = clock()
        result = call()
        shortest = min(shortest, clock() - start)
    return shortest, result
