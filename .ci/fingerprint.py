"""Prints a hash of every bit of each algorithm's result, to compare processors with."""

import hashlib
import sys
from dataclasses import is_dataclass
from functools import partial
from typing import Any

import numpy as np

import usc_native as usc


def contents(result: Any) -> bytes:
    if is_dataclass(result):
        return contents(tuple(x for name, x in vars(result).items() if not name.startswith("_")))
    if isinstance(result, tuple):
        return b"".join(map(contents, result))
    return result.tobytes() if isinstance(result, np.ndarray) else repr(result).encode()


def main() -> None:
    print("back end:", usc.build_info()["simd"], file=sys.stderr)
    samples, _ = usc.datasets.make_subspace_clusters(400, 12, 3, pdf="uniform", random_state=0)
    datasets = {
        "samples": samples,
        "Gaussian": usc.UncertainData.from_gaussian(samples.mean, samples.std / 4),
    }
    algorithms: list[partial[Any]] = [
        partial(usc.subspace_clustering),
        partial(usc.hypercube_clustering, width=8),
        partial(usc.proclus, k=3, average_dimensions=3),
        partial(usc.fdbscan, eps=105),
        partial(usc.k_means, k=3),
        partial(usc.k_median, k=3, n_init=1),
        partial(usc.k_center, k=3, n_init=1),
        partial(usc.k_center_bicriteria, k=3),
        partial(usc.k_center_constant_factor, k=3),
    ]
    for kind, data in datasets.items():
        for algorithm in algorithms:
            name = algorithm.func.__name__
            result = algorithm(data[:12] if "center" in name else data, random_state=0)
            digest = hashlib.sha256(contents(result)).hexdigest()[:16]
            print(f"{digest}  {name} on {kind}: {len(np.unique(result.labels))} labels")


if __name__ == "__main__":
    main()
