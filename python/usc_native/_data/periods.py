"""Which columns wrap, and where their values are reported."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._types import Bools, Floats, Ints


class Periods(NamedTuple):
    # For each column; 0 where it does not wrap.
    lengths: tuple[float, ...]
    # Results lie from here up to one length further.
    starts: tuple[float, ...]

    @property
    def columns(self) -> list[int]:
        """The numbers of those that wrap."""
        return [j for j, length in enumerate(self.lengths) if length]

    def rescaled(self, origin: Floats | float, factor: Floats, offset: Floats | float) -> Periods:
        """Those of (x - origin) * factor + offset."""
        with np.errstate(over="ignore", invalid="ignore"):
            lengths = np.array(self.lengths) * factor
            starts = (np.array(self.starts) - origin) * factor + offset + np.minimum(lengths, 0)
        for j in self.columns:
            if not np.isfinite([lengths[j], starts[j]]).all():
                raise ValueError(f"the period of column {j} would be beyond the range of floats")
        return Periods(tuple(np.abs(lengths).tolist()), tuple(starts.tolist()))

    def within(self, values: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Values of these columns, along the last axis, brought within their periods."""
        lengths, starts = np.array(self.lengths)[columns], np.array(self.starts)[columns]
        ends = starts + lengths
        turned = starts + (values - starts) % np.where(lengths > 0, lengths, 1.0)
        outside = (lengths > 0) & ((values < starts) | (values >= ends))
        # The remainder of a tiny negative number rounds up to the whole period.
        return np.where(outside, np.where(turned < ends, turned, starts), values)

    def refuse(self, names: Sequence[str], what: str, columns: Bools | bool = True) -> None:
        """Refuse `what` if any of these columns wraps."""
        for j in np.flatnonzero((np.array(self.lengths) > 0) & columns).tolist():
            raise ValueError(f"column {names[j]!r} wraps, so {what} has no meaning")
