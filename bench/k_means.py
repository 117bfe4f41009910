"""Times one descent of `k_means` beside scikit-learn's KMeans, and compares their costs.

python bench/k_means.py [--rows N ...] [--dimensions D ...] [--k K ...] [--threads T ...]
                        [--kinds NAME ...] [--seed S] [--repeats R]

Exits with an error if a case is under twice as fast, or costs over 0.5% more.
"""

import argparse
import itertools
import sys
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

import usc_native as usc
from timing import best_time

KINDS = [
    "separated",
    "overlapping",
    "fewer",
    "uniform",
    "heavy",
    "far",
    "weighted",
    "offset",
    "tight",
]


def make_points(kind: str, n: int, d: int, k: int, seed: int) -> tuple[Any, Any]:
    """Points of the given kind, and their weights if these are uneven."""
    random = np.random.default_rng([seed, n, d, k])

    def blobs(count: int, spread: float) -> Any:
        centers = random.normal(scale=spread * count ** (1 / d), size=(count, d))
        return centers[random.integers(count, size=n)] + random.standard_normal((n, d))

    if kind == "separated":
        return blobs(k, 10), None
    if kind == "fewer":
        return blobs(max(1, k // 3), 10), None
    if kind == "tight":
        return blobs(max(1, k // 2), 1e4), None
    if kind == "uniform":
        return random.random((n, d)), None
    if kind == "heavy":
        return random.standard_t(2.5, (n, d)), None
    points = blobs(k, 2.5 / np.sqrt(d))
    if kind == "far":
        points[: k // 3 * 5] += np.repeat(random.normal(scale=500, size=(k // 3, d)), 5, axis=0)
    if kind == "offset":
        points += 1.7e9
    return points, random.random(n) ** 8 if kind == "weighted" else None


def cost_of(points: Any, weights: Any, centers: Any, labels: Any) -> float:
    offsets = points - centers[labels]
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return float(squares.sum() if weights is None else squares @ weights)


def compare(
    points: Any, weights: Any, k: int, threads: int, seed: int, repeats: int
) -> tuple[float, float, float]:
    """Our seconds and scikit-learn's, both from plain arrays, and our cost over theirs."""

    def cluster() -> Any:
        data = points if weights is None else usc.UncertainData.from_points(points, weights)
        return usc.k_means(data, k, n_init=1, random_state=seed, n_threads=threads)

    our_time, ours = best_time(cluster, repeats)
    np.testing.assert_allclose(ours.cost, cost_of(points, weights, ours.centers, ours.labels))
    fit = partial(KMeans(k, n_init=1, random_state=seed).fit, points, sample_weight=weights)
    with threadpool_limits(threads):
        their_time, theirs = best_time(fit, repeats)
    their_cost = cost_of(points, weights, theirs.cluster_centers_, theirs.labels_)
    return our_time, their_time, ours.cost / their_cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000])
    parser.add_argument("--dimensions", type=int, nargs="+", default=[2, 16])
    parser.add_argument("--k", type=int, nargs="+", default=[10, 100])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()

    print("kind                n    d    k threads  ours, ms  scikit-learn, ms  speed-up     cost")
    missed = 0
    shapes = itertools.product(arguments.rows, arguments.dimensions, arguments.k, arguments.kinds)
    for n, d, k, kind in shapes:
        points, weights = make_points(kind, n, d, k, arguments.seed)
        for threads in arguments.threads:
            ours, theirs, ratio = compare(
                points, weights, k, threads, arguments.seed, arguments.repeats
            )
            missed += theirs < 2 * ours or ratio > 1.005
            times = f"{1e3 * ours:9.1f} {1e3 * theirs:17.1f} {theirs / ours:9.1f}"
            print(f"{kind:11} {n:9} {d:4} {k:4} {threads:7} {times} {ratio - 1:+8.2%}", flush=True)
    if missed:
        sys.exit(f"{missed} cases missed the target")


if __name__ == "__main__":
    main()
