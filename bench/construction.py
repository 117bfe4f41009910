"""Times each way to build `UncertainData`, with its peak memory, and the package's import.

python bench/construction.py [--rows N] [--only TEXT]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from timing import best_time
from usc_native import UncertainData

COLUMNS = 16
SAMPLES = 10
NAMES = [f"x{j}" for j in range(COLUMNS)]
# A title, the call, and the mean of all the values that it must hold.
Case = tuple[str, Callable[[], UncertainData], float]


def tables(columns: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "pandas", pd.DataFrame(columns)
    yield "Polars", pl.DataFrame(columns)
    yield "PyArrow", pa.table(columns)
    fields = [(name, cells.dtype.newbyteorder(">")) for name, cells in columns.items()]
    yield "big-endian records", np.rec.fromarrays(list(columns.values()), dtype=fields)


def wide_cases(values: Any) -> Iterator[Case]:
    columns = dict(zip(NAMES, values.T.copy(), strict=True))
    columns |= {f"{name}_error": cells / 10 for name, cells in columns.items()}
    columns["id"] = np.arange(len(values))
    mean = values.mean()
    read = partial(UncertainData.from_frame, values=NAMES, errors="{}_error", ids="id")
    for library, table in tables(columns):
        yield f"wide, {library}", partial(read, table), mean
    frame = pd.DataFrame(columns)
    yield "wide, text ids", partial(read, frame.astype({"id": str})), mean
    yield "wide, no errors", partial(read, frame, errors=None), mean
    skewed = partial(read, frame, errors=("{}_error", "{}"))
    yield "wide, minus and plus errors", skewed, mean * (1 + 0.9 / np.sqrt(2 * np.pi))
    yield "wide, bounds", partial(read, frame, errors=None, lower=0.0, upper=1.0), mean
    holes = frame.astype(dict.fromkeys(NAMES, "Float64"))
    holes.loc[::5, NAMES] = None
    holes.loc[1::5, [f"{name}_error" for name in NAMES]] = -999
    yield "wide, nulls and sentinels", partial(read, holes, missing=-999), mean
    pairs = dict.fromkeys(combinations(NAMES[:6], 2), "x15_error")
    yield (
        "wide, 6 correlated columns",
        partial(read, frame, values=NAMES[:6], correlations=pairs),
        mean,
    )


def long_cases(values: Any) -> Iterator[Case]:
    columns = dict(zip(NAMES, values.T.copy(), strict=True))
    columns["id"] = np.arange(len(values)) // SAMPLES
    mean = values.mean()
    read = partial(UncertainData.from_long_frame, values=NAMES, by="id")
    for library, table in tables(columns):
        yield f"long, {library}", partial(read, table), mean
    frame = pd.DataFrame(columns).sample(frac=1, random_state=0)
    yield "long, shuffled", partial(read, frame), mean
    frame = frame.assign(name=frame.id.astype(str), year=frame.id % 7, count=2)
    by_two = partial(read, frame, by=["name", "year"], weight="count")
    yield "long, shuffled, two keys, weights", by_two, mean


def array_cases(values: Any) -> Iterator[Case]:
    mean, errors = values.mean(), values / 10
    stack = values.reshape(-1, SAMPLES, COLUMNS)
    yield "points", partial(UncertainData.from_points, values), mean
    yield "Gaussian", partial(UncertainData.from_gaussian, values, errors), mean
    censored = partial(UncertainData.from_gaussian, upper_limits=values < 0.2)
    yield "a fifth upper limits", partial(censored, values.clip(0.2), errors), mean
    yield "counts", partial(UncertainData.from_counts, np.round(100 * values), 100), mean
    yield "intervals", partial(UncertainData.from_intervals, values - errors, values + errors), mean
    yield "samples", partial(UncertainData.from_samples, stack), mean
    yield "samples, as a list", partial(UncertainData.from_samples, list(stack)), mean
    yield "replicates", partial(UncertainData.from_replicates, stack), mean
    owners = np.arange(len(values)) // SAMPLES
    yield "distances", partial(UncertainData.from_distances, values, None, owners), mean
    cov = errors[:, :6, None] * errors[:, None, :6] * (np.eye(6) + 1)
    yield (
        "covariances, 6 columns",
        partial(UncertainData.from_gaussian, values[:, :6], cov=cov),
        mean,
    )
    data = UncertainData.from_gaussian(values, errors)
    yield "standardize", data.standardize, 0.0
    yield "log", data.log, -1 + np.log(1.1 * 0.9) / np.sqrt(2 * np.pi)


def peak_megabytes(call: Callable[[], object]) -> float:
    """The most memory that NumPy and Python held at once for the call, its result included."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def import_milliseconds() -> float:
    code = "import time, numpy; t = time.perf_counter(); import usc_native; "
    code += "print(time.perf_counter() - t)"
    # An installed package has its bytecode compiled, so a checkout gets a cache too.
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        command = [sys.executable, "-c", code]
        return 1e3 * min(float(subprocess.check_output(command, env=settings)) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="run the cases whose title contains this")
    arguments = parser.parse_args()
    values = np.random.default_rng(0).uniform(size=(arguments.rows // SAMPLES * SAMPLES, COLUMNS))
    print(f"import, after NumPy: {import_milliseconds():.0f} ms")
    frame = pd.DataFrame(dict(zip(NAMES, values.T, strict=True)))
    copying, _ = best_time(lambda: np.array(frame.to_numpy(), order="C"))
    print(f"pandas to a C-ordered array, values alone: {copying:.2f} s")
    warnings.filterwarnings("ignore", ".*cautious error")
    for cases in (wide_cases, long_cases, array_cases):
        for title, call, mean in cases(values):
            if arguments.only in title:
                seconds, data = best_time(call, repeats=3)
                np.testing.assert_allclose(np.nanmean(data.mean[::101]), mean, atol=0.05)
                del data
                print(f"{title:36} {seconds:5.2f} s {peak_megabytes(call):6.0f} MB", flush=True)


if __name__ == "__main__":
    main()
