"""Times fdbscan and proclus from each kind of data, on one thread and on two.

python bench/fdbscan_and_proclus.py --rows 100 10000 1000000 --dimensions 2
"""

import argparse
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_blobs

import usc_native as usc
from timing import best_time

BLOBS = 10
SAMPLES = 10


def kinds(means: NDArray[np.float64], std: float) -> Iterator[tuple[str, usc.UncertainData]]:
    """The same objects, described in each way."""
    rng, (n, d), data = np.random.default_rng(0), means.shape, usc.UncertainData
    errors = std * rng.uniform(0.5, 1.5, (n, 1))
    yield "points", data.from_points(means)
    yield "Gaussian", data.from_gaussian(means, errors)
    yield "intervals", data.from_intervals(means - errors, means + errors)
    yield "covariances", data.from_gaussian(means, cov=(np.eye(d) + 1) / 2 * errors[:, None] ** 2)
    samples = data.from_gaussian(means, errors).sample(SAMPLES, rng)
    yield "samples", data.from_samples(samples)
    yield "weighted", data.from_samples(samples, rng.dirichlet(np.ones(SAMPLES), n))


def measure(n: int, d: int) -> None:
    """Print a table row for each kind of data."""
    means, blobs = make_blobs(n, d, centers=BLOBS, center_box=(-20, 20), random_state=1)
    # A radius near the distance to the fifth neighbour leaves the most pairs in doubt.
    fifth = [np.partition(np.linalg.norm(means - mean, axis=1), 5)[5] for mean in means[:15]]
    eps = float(np.median(fifth)) * 3 ** (1 / d)
    for kind, data in kinds(means, eps / (5 * d**0.5)):
        cells = []
        calls: list[partial[Any]] = [
            partial(usc.fdbscan, data, eps),
            partial(usc.proclus, data, BLOBS, d),
        ]
        for call in calls:
            (one, found), (two, again) = (
                best_time(partial(call, random_state=0, n_threads=threads), 1 if n > 10**4 else 3)
                for threads in (1, 2)
            )
            if not np.array_equal(found.labels, again.labels):
                raise SystemExit(f"one and two threads disagree on {kind}")
            cells.append(f"{one * 1000:.1f} / {two * 1000:.1f}")
        score = usc.metrics.class_f1(blobs, found)
        print(f"| {n:,} | {d} | {kind} | {' | '.join(cells)} | {score:.2f} |", flush=True)


def main() -> None:
    """Measure each combination of sizes on the command line."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--dimensions", type=int, nargs="+", default=[2, 16])
    args = parser.parse_args()
    print("| n | d | data | fdbscan, ms | proclus, ms | class F1 of proclus |")
    for d in args.dimensions:
        for n in args.rows:
            measure(n, d)


if __name__ == "__main__":
    main()
