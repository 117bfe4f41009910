"""p-median and p-center on Beasley's OR-Library instances, against the published optima.

``DIR/orlib`` holds the files pmed*.txt, and optima.csv with the columns instance, p_median_opt and
p_center_opt.

    python bench/orlib.py --data DIR
"""

import argparse
import csv
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

import usc_native as usc
from timing import best_time


def load_orlib(directory: Path | str, name: str) -> tuple[NDArray[np.float64], int]:
    """An instance's shortest-path distances, and its number of centers."""
    numbers = np.array(Path(directory, "orlib", f"{name}.txt").read_text().split(), dtype=np.int64)
    (n, _, k), edges = numbers[:3], numbers[3:].reshape(-1, 3)
    lengths = np.zeros((n, n))
    # Of repeated edges, the last one counts.
    for u, v, length in edges:
        lengths[u - 1, v - 1] = lengths[v - 1, u - 1] = length
    return shortest_path(lengths, method="D"), int(k)


def main() -> None:
    """Print each instance's costs and times, and how many optima were reached."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    with Path(options.data, "orlib", "optima.csv").open() as file:
        instances = list(csv.DictReader(file))
    methods = {"p_median": usc.k_median, "p_center": usc.k_center}
    runs: dict[str, list[tuple[bool, float]]] = {problem: [] for problem in methods}
    for row in instances:
        distances, k = load_orlib(options.data, row["instance"])
        data = usc.UncertainData.from_distances(distances)
        line = f"{row['instance']:8} n={len(data):<4} k={k:<4}"
        for problem, method in methods.items():
            optimum = float(row[f"{problem}_opt"])
            line += f"  {problem} {optimum:6.0f}:"
            for seed in range(options.seeds):
                seconds, result = best_time(partial(method, data, k, random_state=seed), 1)
                runs[problem].append((result.cost == optimum, seconds))
                line += f" {result.cost - optimum:+.0f} in {seconds:.2f} s"
        print(line)
    for problem, results in runs.items():
        reached, times = zip(*results, strict=True)
        print(f"{problem}: {sum(reached)} of {len(reached)} optimal, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
