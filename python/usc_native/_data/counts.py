"""Values that were measured by counting. cpp/usc/data/counts.hpp defines their pdfs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._types import Bools, Floats, Ints


class Counts(NamedTuple):
    # Both are (n, d), and NaN where nothing was measured.
    counts: Floats
    exposure: Floats
    # A row for each column: its value x stands for the rate offset + slope * x, or if it is
    # logarithmic for the exponential of that. The order is slope, offset, logarithmic.
    links: Floats

    @classmethod
    def of_rates(cls, counts: Floats, exposure: Floats) -> Counts:
        return cls(counts, exposure, np.tile([1.0, 0.0, 0.0], (counts.shape[1], 1)))

    def take(self, rows: Ints) -> Counts:
        return Counts(self.counts[rows], self.exposure[rows], self.links)

    def pooled(self) -> Floats:
        """The value of each column's total count over its total exposure; NaN if it has none."""
        slope, offset, logarithmic = self.links.T
        # A column of zeros still has a rate above zero.
        total = np.maximum(np.nansum(self.counts, axis=0), 0.5)
        exposure = np.nansum(self.exposure, axis=0)
        rate = total / np.where(exposure > 0, exposure, np.nan)
        return np.asarray((np.where(logarithmic, np.log(rate), rate) - offset) / slope)

    def rates(self, values: Floats) -> Floats:
        """The rate that a value of each column stands for; NaN if there is none."""
        slope, offset, logarithmic = self.links.T
        rates = offset + slope * values
        with np.errstate(over="ignore"):
            rates = np.where(logarithmic, np.exp(rates), rates)
        return np.where((rates > 0) & (rates < np.inf), rates, np.nan)

    def for_core(self, pooled: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """With the prior: half a count, in the exposure in which the pooled rate expects that."""
        return (*self, 0.5 / self.rates(pooled))

    def rescaled(self, origin: Floats | float, factor: Floats, offset: Floats | float) -> Counts:
        """With the links of (x - origin) * factor + offset."""
        slope, start, logarithmic = self.links.T
        with np.errstate(all="ignore"):
            shifted = start + slope * (origin - offset / factor)
            links = np.column_stack([slope / factor, shifted, logarithmic])
        for j in np.flatnonzero(~np.isfinite(links).all(axis=1) | (links[:, 0] == 0)):
            raise ValueError(
                f"column {j} holds counts, and a factor of {factor[j]:g} would lose their rate"
            )
        return self._replace(links=links)

    def logged(self, columns: Bools, unit: float, pooled: Floats, names: Sequence[str]) -> Counts:
        """With the links of log(x) / unit in these columns."""
        links, rates = self.links.copy(), self.rates(pooled)
        for j in np.flatnonzero(columns).tolist():
            slope, offset, logarithmic = links[j]
            # Shifting there and back leaves an offset of the size of rounding.
            if logarithmic or slope < 0 or abs(offset) > 1e-12 * rates[j]:
                done = "are logarithms already" if logarithmic else "have been shifted or negated"
                raise ValueError(
                    f"column {names[j]!r} holds counts whose rates {done}; take one logarithm, "
                    "before standardize or an offset. A count of zero needs no offset"
                )
            links[j] = unit, np.log(slope), 1.0
        return self._replace(links=links)
