"""How tight the certificates for free centers are, and what many draws cost.

    python bench/certificates.py tables --data DIR
    python bench/certificates.py free | many_draws | bicriteria

``DIR/tables`` holds wine, iris, wdbc and digits as CSV files whose last column is the class.
Seconds are processor time on one thread.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import usc_native as usc
from centers import points
from timing import best_time

Data = usc.UncertainData


def _show(title: str, method: Callable[..., usc.CenterResult], *data: Any, **more: Any) -> None:
    call = partial(method, *data, random_state=0, n_threads=1, **more)
    seconds, result = best_time(call, 1, time.process_time)
    ratio = "" if result.gap is None else f", ratio {1 + result.gap:.4f}"
    found = f"{len(result.centers)} centers, cost {result.cost:.5g}{ratio}"
    print(f"{method.__name__}, {title}: {found}, {seconds:.3f} s", flush=True)


def tables(directory: Path) -> None:
    """Free k-means with as many centers as there are classes."""
    import pandas as pd
    from sklearn.datasets import make_blobs

    for name in ("wine", "iris", "wdbc", "digits"):
        frame = pd.read_csv(directory / "tables" / f"{name}.csv")
        data = Data.from_points(frame.drop(columns="class"))
        k = frame["class"].nunique()
        _show(f"{name}, standardized", usc.k_means, data.standardize(), k, certify=True)
    _show("digits", usc.k_means, data, k, certify=True)
    blobs = make_blobs(10_000, 16, centers=10, cluster_std=3.0, random_state=0)[0]
    _show("10,000 blobs in 16 columns", usc.k_means, blobs, 10, certify=True)


def free() -> None:
    """Free centers, as the numbers of centers and of columns grow."""
    rng = np.random.default_rng(103)
    cases = [(1000, 2, 5), (1000, 2, 50), (5000, 2, 50), (2000, 2, 200), (1000, 3, 20)]
    for n, d, k in [*cases, (1000, 8, 10), (50_000, 8, 10)]:
        for shape in ("uniform", "blobs"):
            x = points(n, d, shape, rng)
            for method in (usc.k_means, usc.k_median):
                _show(f"n={n} d={d} {shape}", method, x, k, certify=True)
    gaussians = Data.from_gaussian(points(1000, 7, "blobs", rng), 0.5)
    for assigned in (True, False):
        title = f"Gaussians in 7 columns, {assigned=}"
        _show(title, usc.k_median, gaussians, 5, assigned=assigned, certify=True)


def many_draws() -> None:
    """500 objects of 4,000 draws."""
    rng = np.random.default_rng(104)
    for d in (2, 5):
        draws = points(500, d, "blobs", rng)[:, None] + rng.normal(size=(500, 4000, d))
        seconds, _ = best_time(draws.sum, 3, time.process_time)
        print(f"d={d}: one pass over the draws takes {seconds:.4f} s")
        data = Data.from_samples(draws)
        _show("assigned", usc.k_means, data, 5)
        _show("assigned", usc.k_center, data, 5)
        _show("unassigned", usc.k_center, data, 5, assigned=False)
        _show("among the means", usc.k_center, data, 5, candidates=data.mean)


def bicriteria() -> None:
    """The centers that k = 5 takes for 500 objects."""
    rng = np.random.default_rng(105)
    for d in (2, 8):
        x = points(500, d, "blobs", rng)
        for title, data in {
            "points": Data.from_points(x, rng.random(500)),
            "pdfs": Data.from_samples(x[:, None] + rng.normal(size=(500, 20, d))),
            "Gaussians": Data.from_gaussian(x, 1.0),
        }.items():
            _show(f"d={d} {title}", usc.k_center_bicriteria, data, 5)


def main() -> None:
    """Run the part that the command line names."""
    parts = {part.__name__: part for part in (free, many_draws, bicriteria)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*parts, "tables"])
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.part in parts:
        parts[options.part]()
    elif options.data is None:
        parser.error("tables needs --data")
    else:
        tables(options.data)


if __name__ == "__main__":
    main()
