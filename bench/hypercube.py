"""Times and scores `hypercube_clustering`.

python bench/hypercube.py speed quality scale
python bench/hypercube.py public --data DIR
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

import usc_native as usc
from paper_baseline import given_samples, run_baseline
from public_data import load_opensubspace
from timing import best_time
from usc_native import _core
from usc_native.datasets import make_subspace_clusters
from usc_native.metrics import class_f1, precision_f1, recall_f1

WIDTH = 6.0
SEEDS = range(5)
# The real sets range over 100, and D50 over 1,000.
PUBLIC_SETS = {"glass": 1, "shape": 1, "breast": 1, "pendigits": 1, "D50": 10}
PUBLIC_WIDTHS = (6, 15)
# Rows, columns and samples.
SHAPES = [
    (100, 16, 10),
    (100_000, 16, 10),
    (1_000_000, 16, 10),
    (1_000_000, 16, 1),
    (1000, 16, 100),
    (200, 16, 1000),
    (1000, 100, 10),
    (1000, 1000, 10),
]


def speed(sizes: list[int]) -> None:
    """Exact-NP as published, beside the plain baseline, which must find the same clusters."""
    for n in sizes:
        data, _ = make_subspace_clusters(n, random_state=n)
        call = partial(usc.hypercube_clustering, data, WIDTH, distinct=False, random_state=0)
        baseline, expected = run_baseline(given_samples(data), WIDTH, seed=0)
        print(f"n = {n:,}: baseline {baseline:.2f} s, {len(expected)} clusters")
        for backend in _core.available_backends():
            _core.use_backend(backend)
            one, result = best_time(partial(call, n_threads=1), 9)
            two, _ = best_time(partial(call, n_threads=2), 9)
            found = [(c.medoid, tuple(c.dimensions)) for c in result.clusters]
            if found != [(c.medoid, c.dimensions) for c in expected]:
                raise SystemExit(f"{backend} and the baseline disagree")
            print(
                f"  {backend:8} {1e3 * one:7.1f} ms, {baseline / one:4.0f} times as fast; "
                f"two threads {one / two:.2f} times one"
            )


def quality() -> None:
    """The paper's default set-up, averaged over seeds."""
    for distinct in (False, True):
        rows = []
        for seed in SEEDS:
            data, hidden = make_subspace_clusters(random_state=seed)
            result = usc.hypercube_clustering(data, WIDTH, distinct=distinct, random_state=seed)
            rows.append(
                [recall_f1(hidden, result), precision_f1(hidden, result), len(result.clusters)]
            )
        recall, precision, count = np.mean(rows, axis=0)
        print(
            f"{distinct=}: recall F1 {recall:.3f}, precision F1 {precision:.3f}, "
            f"{count:.0f} clusters"
        )


def public(directory: str) -> None:
    """The OpenSubspace sets with errors of 1% of the range, on one thread, averaged over seeds."""
    for name, unit in PUBLIC_SETS.items():
        data, classes = load_opensubspace(directory, name)
        for width in PUBLIC_WIDTHS:
            rows = []
            for seed in SEEDS:
                seconds, result = best_time(
                    partial(
                        usc.hypercube_clustering, data, width * unit, random_state=seed, n_threads=1
                    ),
                    1,
                )
                rows.append(
                    [class_f1(classes, result), len(result.clusters), seconds, result.exhaustive]
                )
            score, count, seconds, exhaustive = np.mean(rows, axis=0)
            print(
                f"{name:10} {data.shape} width {width}%: class F1 {score:.2f}, "
                f"{count:.0f} clusters, {seconds:.3f} s, {exhaustive:.0%} exhaustive"
            )


def scale() -> None:
    """The paper's set-up at other sizes, on two threads."""
    for n, d, s in SHAPES:
        data, hidden = make_subspace_clusters(n, d, n_samples=s, random_state=0)
        call = partial(
            usc.hypercube_clustering, data, WIDTH, n_samples=s, random_state=0, n_threads=2
        )
        seconds, result = best_time(call, 3 if n * d * s < 2e6 else 1)
        predicting, _ = best_time(partial(result.predict, data), 1)
        print(
            f"{n:9,} by {d:5,}, {s:5,} samples: {seconds:7.3f} s, predict {predicting:6.3f} s, "
            f"recall F1 {recall_f1(hidden, result):.3f}, exhaustive {result.exhaustive}"
        )


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=["speed", "quality", "public", "scale"])
    parser.add_argument("--data", help="the folder that holds opensubspace/, for `public`")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1000, 3000, 10_000], help="for `speed`"
    )
    arguments = parser.parse_args()
    if "public" in arguments.parts and arguments.data is None:
        parser.error("public needs --data")
    # The tables say whether the work limit was reached.
    warnings.filterwarnings("ignore", "a search stopped")
    parts: dict[str, Callable[[], None]] = {
        "speed": partial(speed, arguments.sizes),
        "quality": quality,
        "public": partial(public, arguments.data),
        "scale": scale,
    }
    for name in arguments.parts:
        parts[name]()


if __name__ == "__main__":
    main()
