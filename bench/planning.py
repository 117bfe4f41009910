"""Public instances of the p-center, p-median and capacitated p-median problems.

    python bench/planning.py p_center | p_median | capacitated | san_francisco --data DIR

``DIR/tsplib`` holds TSPLIB files and ``DIR/capacitated`` tables of x, y and demand, each with an
optima.csv. ``DIR/san_francisco`` holds spopt's example as distances.csv and tracts.csv. Seconds are
processor time on one thread.
"""

import argparse
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

import usc_native as usc
from timing import best_time

# Larger instances go by their coordinates, with no matrix.
MOST_MATRIX_ROWS = 5000


def _timed(
    options: argparse.Namespace, method: Callable[..., usc.CenterResult], *data: Any, **more: Any
) -> tuple[float, usc.CenterResult]:
    more |= {"effort": options.effort, "random_state": options.seed, "n_threads": 1}
    return best_time(partial(method, *data, **more), 1, time.process_time)


def _rows(options: argparse.Namespace, folder: str) -> Iterator[Any]:
    for row in pd.read_csv(options.data / folder / "optima.csv").itertuples():
        if re.search(options.only, f"{row.instance}/{row.k}"):
            yield row


def _tsplib(options: argparse.Namespace, problem: str) -> Iterator[tuple[Any, NDArray[np.float64]]]:
    for row in _rows(options, "tsplib"):
        if row.problem == problem:
            text = (options.data / "tsplib" / f"{row.instance}.tsp").read_text()
            numbers = text.split("NODE_COORD_SECTION")[1].replace("EOF", "").split()
            yield row, np.array(numbers, dtype=float).reshape(-1, 3)[:, 1:]


def _report(row: Any, cost: float, seconds: float, more: str = "") -> float:
    gap = float(100 * (cost / row.best - 1))
    print(f"{row.instance:10} k={row.k:<5}{gap:+7.3f}% in {seconds:5.2f} s{more}", flush=True)
    return gap


def p_center(options: argparse.Namespace) -> None:
    """The radius over the best known."""
    gaps: dict[str, list[float]] = {}
    for row, points in _tsplib(options, "center"):
        seconds, result = _timed(options, usc.k_center, points, row.k, candidates="locations")
        radius = cdist(points, result.centers).min(axis=1).max()
        gaps.setdefault(row.instance, []).append(_report(row, radius, seconds))
    for name, own in gaps.items():
        print(f"{name}: mean {np.mean(own):.3f}%, worst {max(own):.3f}%")


def p_median(options: argparse.Namespace) -> None:
    """The cost on distances rounded down over the optimum, and the gap that is proved."""
    gaps = []
    for row, points in _tsplib(options, "median"):
        data: Any = points
        if len(points) <= MOST_MATRIX_ROWS:
            data = usc.UncertainData.from_distances(np.floor(cdist(points, points)))
        seconds, result = _timed(
            options, usc.k_median, data, row.k, candidates="locations", certify=True
        )
        cost = np.floor(cdist(points, points[result.center_indices]).min(axis=1)).sum()
        assert result.gap is not None
        more = f", proved {result.gap:.3%}; the exact solver took {row.exact_solver_seconds} s"
        gaps.append(_report(row, cost, seconds, more))
    print(f"mean {np.mean(gaps):.4f}%, worst {max(gaps):.3f}%")


def capacitated(options: argparse.Namespace) -> None:
    """The cost, cut to an integer, over the best known."""
    for row in _rows(options, "capacitated"):
        frame = pd.read_csv(options.data / "capacitated" / f"{row.instance}.csv")
        distances = cdist(frame[["x", "y"]], frame[["x", "y"]])
        distances = np.floor(distances) if row.distance == "floor" else distances
        data = usc.UncertainData.from_distances(distances)
        limits = {"capacity": row.capacity, "demand": frame["demand"], "certify": options.certify}
        seconds, result = _timed(options, usc.k_median, data, row.k, **limits)
        assert np.bincount(result.labels, frame["demand"]).max() <= row.capacity
        cost = distances[np.arange(len(frame)), result.centers[result.labels]].sum()
        _report(row, int(cost), seconds, f", proved {result.gap:.2%}" if options.certify else "")


def san_francisco(options: argparse.Namespace) -> None:
    """Four stores, two of which exist, that each serve at most 30% of the people."""
    folder = options.data / "san_francisco"
    roads = pd.read_csv(folder / "distances.csv", dtype={"tract": str})
    people = pd.read_csv(folder / "tracts.csv", dtype={"tract": str}).set_index("tract").population
    data = usc.UncertainData.from_distances(roads.pivot(index="tract", columns="site")["metres"])
    limits = {"fixed": ["Store_1", "Store_7"], "capacity": 0.3 * people.sum()}
    seconds, result = _timed(
        options, usc.k_median, data, 4, sample_weight=people, certify=True, **limits
    )
    print(f"{result}\n{seconds:.2f} s")


def main() -> None:
    """Run the part that the command line names."""
    parts = {part.__name__: part for part in (p_center, p_median, capacitated, san_francisco)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", default="", help="a pattern for instance/k")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--certify", action="store_true", help="for the capacitated instances")
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
