"""The experiments behind figures 5 to 12 of "Subspace Clustering for Uncertain Data"."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import usc_native as usc
from public_data import REAL_SETS, load_opensubspace
from timing import best_time

RUNS = 5
VARIANTS: dict[str, dict[str, Any]] = {
    f"{name}-{'P' if partition else 'NP'}": {"support": support, "partition": partition}
    for partition in (True, False)
    for name, support in (("Exp", "expectation"), ("MinProb", "min_prob"), ("Exact", "exact"))
}
METHODS = (*VARIANTS, "UK-means", "PROCLUS", "subspace_clustering")
PDFS = ("gaussian", "exponential", "uniform")
UNCERTAINTIES = (0.01, 0.1, 0.25)
WIDTHS = (10, 20, 30, 45, 60)
# Wide cubes on correlated columns would take minutes at the default work limit.
MAX_SUBSPACES = 10_000
SHARES_OF_COLUMNS = (0.25, 0.5, 0.75, 1.0)

Record = dict[str, Any]


@dataclass(frozen=True)
class Sweep:
    """An argument of the generator, and the values that it takes while the others stay put."""

    argument: str
    values: Sequence[Any]
    label: str


SWEEPS = {
    "pdf": Sweep("pdf", PDFS, "pdf"),
    "decoys": Sweep("n_decoys", (0, 1, 2, 3), "decoys: close means, wide pdfs"),
    "overlap": Sweep("overlap", (0, 0.1, 0.2, 0.3, 0.4, 0.5), "share of objects in two clusters"),
    "size": Sweep("n_objects", (1000, 4000, 7000, 10_000), "objects"),
    "columns": Sweep("n_features", (8, 16, 24, 32, 48), "columns"),
    "subspace": Sweep("cluster_dimensions", (2, 4, 6, 8, 10, 12), "columns in a cluster"),
    "noise": Sweep("noise", (0, 0.1, 0.2, 0.3, 0.4, 0.5), "share of noise objects"),
}
EXPERIMENTS = (*SWEEPS, *REAL_SETS)


def _method(name: str, k: int, setting: float) -> Callable[..., Any]:
    """`setting` is a hypercube's width, or PROCLUS's average dimensionality."""
    if name in VARIANTS:
        return partial(usc.hypercube_clustering, width=setting, distinct=False, **VARIANTS[name])
    if name == "PROCLUS":
        return partial(usc.proclus, k=k, average_dimensions=setting)
    if name == "UK-means":
        return partial(usc.k_means, k=k, n_init=1)
    return usc.subspace_clustering


def _cluster(method: Callable[..., Any], data: usc.UncertainData, seed: int) -> tuple[Any, Record]:
    """The clusters, and what it took to find them."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call = partial(method, data, random_state=seed, n_threads=1, progress=False)
        seconds, result = best_time(call, 1)
    if hasattr(result, "clusters"):
        clusters = result.clusters
    else:
        # UK-means claims that all columns are relevant.
        groups = [np.flatnonzero(result.labels == label) for label in np.unique(result.labels)]
        clusters = [(rows, range(data.shape[1])) for rows in groups]
    return clusters, {"seconds": seconds, "clusters": len(clusters), "warnings": len(caught)}


def run_sweep(sweep: Sweep) -> Iterator[Record]:
    """Every method with the paper's parameters, on fresh data for each run."""
    for value in sweep.values:
        for seed in range(RUNS):
            data, hidden = usc.datasets.make_subspace_clusters(
                **{sweep.argument: value}, random_state=seed
            )
            dimensions = float(np.mean([len(cluster.dimensions) for cluster in hidden]))
            for name in METHODS:
                method = _method(name, len(hidden), dimensions if name == "PROCLUS" else 6)
                found, record = _cluster(method, data, seed)
                record["f1"] = usc.metrics.recall_f1(hidden, found)
                record["precision"] = usc.metrics.precision_f1(hidden, found)
                yield {"x": value, "method": name, **record}


def _score_classes(
    name: str, setting: float, pdfs: usc.UncertainData, classes: Sequence[Any], seed: int
) -> Record:
    # As in the paper, PROCLUS gets the precise values, and the others ten draws from each pdf.
    if name == "PROCLUS":
        data = usc.UncertainData.from_points(pdfs.mean)
    else:
        data = usc.UncertainData.from_samples(pdfs.sample(10, random_state=seed))
    limit = {"max_subspaces": MAX_SUBSPACES} if name in VARIANTS else {}
    found, record = _cluster(partial(_method(name, len(classes), setting), **limit), data, seed)
    return {
        "method": name,
        "setting": setting,
        "f1": usc.metrics.class_f1(classes, found),
        **record,
    }


def run_real_set(directory: Path, set_name: str) -> Iterator[Record]:
    """Every method at its best setting, which is picked on a run that is not reported."""
    for uncertainty in UNCERTAINTIES:
        pdfs, classes = load_opensubspace(directory, set_name, uncertainty)
        grids = dict.fromkeys(VARIANTS, WIDTHS) | {
            "PROCLUS": [round(share * pdfs.shape[1]) for share in SHARES_OF_COLUMNS]
        }
        for name in METHODS:
            trials = {x: _score_classes(name, x, pdfs, classes, RUNS) for x in grids.get(name, [])}
            best = max(trials.values(), key=lambda trial: trial["f1"], default={"setting": 0})
            for seed in range(RUNS):
                yield {
                    "x": uncertainty,
                    **_score_classes(name, best["setting"], pdfs, classes, seed),
                }
