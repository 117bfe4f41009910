"""Quality and speed of k-median, k-center and their certificates.

    python bench/centers.py certificates | k_center | k_median | scale
    python bench/centers.py storms --data DIR

``DIR/field/storms.csv`` is NOAA's HURDAT best-track data as the R package dplyr has it.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import usc_native as usc
from timing import best_time

Data = usc.UncertainData
MODELS = ("certain", "uniform p", "small p", "pdf")


def points(n: int, d: int, shape: str, rng: np.random.Generator) -> NDArray[np.float64]:
    """Uniform points, or 20 overlapping Gaussian blobs of unequal sizes."""
    if shape == "uniform":
        return rng.random((n, d))
    blobs = rng.choice(20, n, p=rng.dirichlet(np.full(20, 3.0)))
    return 4 * rng.normal(size=(20, d))[blobs] + rng.normal(size=(n, d))


def instances(
    sizes: list[tuple[int, int]], models: tuple[str, ...]
) -> Iterator[tuple[str, Data, int]]:
    """For each (n, k): every model, in 2 and 8 dimensions, uniform and in blobs."""
    rng = np.random.default_rng(100)
    for (n, k), model, d, shape in product(sizes, models, (2, 8), ("uniform", "blobs")):
        x = points(n, d, shape, rng)
        if model == "pdf":
            data = Data.from_samples(x[:, None] + 0.1 * x.std() * rng.normal(size=(n, 4, d)))
        elif model == "Gaussian":
            data = Data.from_gaussian(x, 0.2 * x.std() * rng.random((n, d)))
        else:
            scale = {"uniform p": 1.0, "small p": 0.01}.get(model)
            data = Data.from_points(x, None if scale is None else scale * rng.random(n))
        yield model, data, k


def certificates() -> None:
    """Cost over lower bound, with the objects' means as candidates."""
    for method in (usc.k_means, usc.k_median, usc.k_center):
        rows = []
        for _, data, k in instances([(200, 5), (1000, 10)], MODELS):
            call = partial(method, data, k, candidates=data.mean, certify=True, random_state=0)
            seconds, result = best_time(call, 1)
            assert result.lower_bound is not None
            rows.append((result.cost / result.lower_bound, seconds))
        ratios, times = np.transpose(rows)
        print(
            f"{method.__name__}: {len(rows)} instances, median {np.median(ratios):.4f}, "
            f"worst {ratios.max():.4f}, slowest {times.max():.2f} s"
        )


def k_center() -> None:
    """The unassigned cost of farthest-first and weighted k-means centers, over k_center's."""
    from sklearn.cluster import KMeans

    rows: dict[str, list[tuple[float, ...]]] = {}
    for model, data, k in instances([(1000, 10)], (*MODELS, "Gaussian")):
        x = data.mean
        farthest = x[:1]
        while len(farthest) < k:
            gaps = np.linalg.norm(x[:, None] - farthest, axis=2).min(axis=1)
            farthest = np.r_[farthest, x[[gaps.argmax()]]]
        means = KMeans(k, n_init=10, random_state=0).fit(x, sample_weight=data.probability)
        seconds, result = best_time(
            partial(usc.k_center, data, k, assigned=False, random_state=0), 2
        )
        costs = [
            usc.expected_cost(data, c, "center", random_state=0)
            for c in (farthest, means.cluster_centers_)
        ]
        rows.setdefault(model, []).append((*np.divide(costs, result.cost), seconds))
    rows["all"] = [row for group in rows.values() for row in group]
    for model, group in rows.items():
        middle, least = np.median(group, axis=0), np.min(group, axis=0)
        print(
            f"{model:10} farthest-first {middle[0]:.2f} (least {least[0]:.3f}), k-means "
            f"{middle[1]:.2f} (least {least[1]:.3f}), slowest {np.max(group, axis=0)[2]:.2f} s"
        )


def k_median() -> None:
    """One descent against unseeded FasterPAM with its matrix: medians over three runs of each."""
    import kmedoids
    from sklearn.metrics import pairwise_distances

    def fasterpam(x: NDArray[np.float64], k: int) -> float:
        return float(kmedoids.fasterpam(pairwise_distances(x), k).loss)

    def ours(x: NDArray[np.float64], k: int, candidates: str | None) -> float:
        return usc.k_median(x, k, candidates=candidates, n_init=1).cost

    rng = np.random.default_rng(101)
    cases = [
        (5000, 2, "uniform"),
        (5000, 16, "blobs"),
        (5000, 64, "blobs"),
        (10_000, 16, "uniform"),
    ]
    for (n, d, shape), k in product(cases, (10, 100)):
        x = points(n, d, shape, rng)
        calls = (
            partial(fasterpam, x, k),
            partial(ours, x, k, "locations"),
            partial(ours, x, k, None),
        )
        peer, *own = (np.median([best_time(call, 1) for _ in range(3)], axis=0) for call in calls)
        figures = [f"{peer[0] / t:.1f} times as fast, cost {cost / peer[1]:.4f}" for t, cost in own]
        print(
            f"n={n} d={d} {shape} k={k}: {peer[0]:.2f} s; medoids {figures[0]}; free {figures[1]}"
        )


def scale() -> None:
    """A million planar points with probabilities, k = 10."""
    rng = np.random.default_rng(102)
    data = Data.from_points(points(10**6, 2, "blobs", rng), rng.random(10**6))
    for method in (usc.k_means, usc.k_median, usc.k_center):
        plain, _ = best_time(partial(method, data, 10, random_state=0), 1)
        seconds, result = best_time(partial(method, data, 10, certify=True, random_state=0), 1)
        assert result.gap is not None
        certified = f"certified {seconds:.2f} s, ratio {1 + result.gap:.2f}"
        print(f"{method.__name__}: {plain:.2f} s; {certified}")
    for guaranteed in (usc.k_center_bicriteria, usc.k_center_constant_factor):
        seconds, result = best_time(partial(guaranteed, data, 10, random_state=0), 1)
        centers = f"{len(result.centers)} centers, guarantee {result.guarantee:.2f}"
        print(f"{guaranteed.__name__}: {seconds:.2f} s, {centers}")


def storms(directory: Path) -> None:
    """Each storm is somewhere on its track; five stations under great-circle distance."""
    import pandas as pd

    frame = pd.read_csv(directory / "field" / "storms.csv")
    data = Data.from_long_frame(frame, ["lat", "long"], by=["name", "year"])
    for method, assigned in product((usc.k_median, usc.k_center), (True, False)):
        call = partial(method, data, 5, assigned=assigned, metric="haversine", random_state=0)
        seconds, _ = best_time(call, 1)
        print(f"{seconds:.2f} s without the bound: {call(certify=True)}")


def main() -> None:
    """Run the part that the command line names."""
    parts = {part.__name__: part for part in (certificates, k_center, k_median, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[*parts, "storms"])
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    if options.part in parts:
        parts[options.part]()
    elif options.data is None:
        parser.error("storms needs --data")
    else:
        storms(options.data)


if __name__ == "__main__":
    main()
