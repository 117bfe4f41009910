"""Differences in columns that wrap."""

import numpy as np


def shorter_way(gaps, periods):
    """`periods` runs along the last axis, with None where a column does not wrap."""
    if periods is None:
        return gaps
    lengths = np.array(periods, dtype=float)
    return np.where(np.isnan(lengths), gaps, (gaps + lengths / 2) % lengths - lengths / 2)
