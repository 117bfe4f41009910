"""How far missing cells move the centers of separated blobs, and what they cost in time.

python bench/missing_values.py [--missing SHARE] [--seeds N] [--shapes N,D,K ...] [--n-init N]

Blobs have unit spread. The error is the mean distance from a true center to the nearest one found,
for the worst seed. Times are processor time on one thread, from a plain array.
"""

import argparse
import time
from functools import partial
from typing import Any

import numpy as np

import usc_native as usc
from timing import best_time

SHAPES = [
    "5000,8,5",
    "20000,2,3",
    "20000,4,5",
    "20000,16,10",
    "50000,8,20",
    "100000,64,20",
    "1000000,8,30",
]


def blobs(n: int, d: int, k: int, missing: float, seed: int) -> tuple[Any, Any, Any]:
    """The true centers, complete points, and the same points with holes."""
    random = np.random.default_rng([seed, n, d, k])
    while True:
        truth = random.uniform(-10, 10, (k, d))
        if np.sort(np.linalg.norm(truth[:, None] - truth, axis=2))[:, 1].min() > 10:
            break
    points = truth[random.integers(k, size=n)] + random.standard_normal((n, d))
    return truth, points, np.where(random.random((n, d)) < missing, np.nan, points)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missing", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--shapes", nargs="+", default=SHAPES)
    parser.add_argument("--n-init", type=int)
    arguments = parser.parse_args()

    print(
        "method          n    d    k  error: complete  with holes  ms: complete  with holes  ratio"
    )
    for shape in arguments.shapes:
        n, d, k = map(int, shape.split(","))
        for method in (usc.k_means, usc.k_median):
            errors, times = np.zeros(2), np.zeros(2)
            for seed in range(arguments.seeds):
                truth, *inputs = blobs(n, d, k, arguments.missing, seed)
                options: dict[str, Any] = {"n_init": arguments.n_init or "auto", "n_threads": 1}
                for i, points in enumerate(inputs):
                    call = partial(method, points, k, random_state=seed, progress=False, **options)
                    seconds, result = best_time(call, 2, time.process_time)
                    gaps = np.linalg.norm(truth[:, None] - result.centers, axis=2)
                    errors[i] = max(errors[i], gaps.min(axis=1).mean())
                    times[i] += 1e3 * seconds / arguments.seeds
            print(
                f"{method.__name__:9} {n:7} {d:4} {k:4} {errors[0]:16.3f} {errors[1]:11.3f} "
                f"{times[0]:13.1f} {times[1]:11.1f} {times[1] / times[0]:6.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
