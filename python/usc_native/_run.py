"""Turns the keywords that every algorithm takes into the core's settings for one run."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from . import _checks, _core
from ._progress import progress_callback
from ._types import Progress, RandomState


def seed_from(random_state: RandomState) -> int:
    if random_state is None:
        return int.from_bytes(os.urandom(8))
    if not isinstance(random_state, int | np.integer):
        if isinstance(random_state, np.random.Generator | np.random.RandomState):
            return int.from_bytes(random_state.bytes(8))
        raise TypeError(
            f"random_state must be an integer, a NumPy Generator or None, not {random_state!r}"
        )
    return _checks.integer("random_state", random_state, 0, 2**64 - 1)


@contextmanager
def running(
    title: str, random_state: RandomState, n_threads: int | None, progress: Progress
) -> Iterator[_core.Run]:
    """Yield settings for the core, and close any progress bar afterwards."""
    seed = seed_from(random_state)
    threads = 0 if n_threads is None else _checks.integer("n_threads", n_threads, 1)
    with progress_callback(title, progress) as callback:
        yield _core.Run(seed, threads, callback)
