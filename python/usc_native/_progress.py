"""Progress bars."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ._types import Progress

_SECONDS_BEFORE_DEFAULT_BAR = 2.0
# The counts are in units that each algorithm chooses, so the bar shows only their ratio.
_FORMAT = "{l_bar}{bar}| {elapsed}<{remaining}"


class _Bar:
    """A tqdm bar that is made only when it is due, so that short runs never import tqdm."""

    def __init__(self, title: str, delay: float) -> None:
        self._title = title
        self._due = time.monotonic() + delay
        self._bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None:
            if time.monotonic() < self._due:
                return
            from tqdm.auto import tqdm

            self._bar = tqdm(desc=self._title, total=total, initial=done, bar_format=_FORMAT)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def progress_callback(
    title: str, progress: Progress
) -> Iterator[Callable[[int, int], object] | None]:
    """Yield what should be called with (done, total) for a `progress` argument, if anything."""
    if callable(progress):
        yield progress
    elif progress is not None and not isinstance(progress, bool):
        raise TypeError(f"progress must be True, False, None or a callable, not {progress!r}")
    elif progress or (progress is None and _someone_is_watching()):
        bar = _Bar(title, 0.0 if progress else _SECONDS_BEFORE_DEFAULT_BAR)
        try:
            yield bar
        finally:
            bar.close()
    else:
        yield None
