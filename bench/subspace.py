"""Scores and times `subspace_clustering`.

python bench/subspace.py generated noise
python bench/subspace.py public speed --data DIR
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import usc_native as usc
from paper_baseline import given_samples, run_baseline
from public_data import SYNTHETIC_SETS, load_opensubspace
from timing import best_time
from usc_native.datasets import make_subspace_clusters, make_uneven_errors
from usc_native.metrics import class_f1, precision_f1, recall_f1

SEEDS = range(10)
GENERATORS: dict[str, Callable[..., Any]] = {
    "paper, Gaussian": make_subspace_clusters,
    "paper, exponential": partial(make_subspace_clusters, pdf="exponential"),
    "paper, uniform": partial(make_subspace_clusters, pdf="uniform"),
    "paper, 3 decoys": partial(make_subspace_clusters, n_decoys=3),
    "30% wide errors": partial(make_uneven_errors, wide=0.3),
    "25% wide, 20% missing": partial(make_uneven_errors, missing=0.2),
    "600 by 305, 25% wide": partial(make_uneven_errors, 600, 305, 5),
}
NOISE: dict[str, Callable[..., Any]] = {
    "uniform": lambda rng, shape: rng.random(shape),
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "log-normal": lambda rng, shape: rng.lognormal(size=shape),
    "Student, 2 degrees": lambda rng, shape: rng.standard_t(2, shape),
    "gamma": lambda rng, shape: rng.gamma(rng.uniform(0.3, 5, shape[1]), size=shape),
    "counts": lambda rng, shape: rng.poisson(rng.lognormal(1, 1.2, shape[1]), shape),
}
NOISE_SHAPES = [(100, 5), (1000, 16), (2000, 10), (300, 60), (5000, 4)]
GAIA_ERRORS = {x: f"{x}_error" for x in ("parallax", "pmra", "pmdec", "radial_velocity")}
GAIA_MAGNITUDES = [f"phot_{band}_mean_mag" for band in ("g", "bp", "rp")]


def report(name: str, **columns: list[float]) -> None:
    """Print the mean and range of each figure over the seeds."""
    figures = (f"{x} {np.mean(v):.3f} ({min(v):.3f} to {max(v):.3f})" for x, v in columns.items())
    print(f"{name:40}", *figures, sep="  ", flush=True)


def report_subspaces(name: str, cases: list[tuple[Any, Any]]) -> None:
    found = [
        (hidden, usc.subspace_clustering(data, random_state=seed))
        for seed, (data, hidden) in enumerate(cases)
    ]
    report(name, recall=[recall_f1(*x) for x in found], precision=[precision_f1(*x) for x in found])


def generated(_: Path) -> None:
    for name, generate in GENERATORS.items():
        cases = [generate(random_state=100 + seed) for seed in SEEDS]
        report_subspaces(name, cases)
        report_subspaces(f"{name}, errors ignored", [(x.mean, hidden) for x, hidden in cases])


def noise(_: Path) -> None:
    """Half of the runs are on precise values, and half have errors of 1% of the range."""
    for name, draw in NOISE.items():
        clean = 0
        for seed in range(100):
            values = draw(np.random.default_rng(seed), NOISE_SHAPES[seed % 5])
            data = usc.UncertainData.from_gaussian(values, seed % 2 * np.ptp(values, axis=0) / 100)
            clean += not usc.subspace_clustering(data, random_state=seed).clusters
        print(f"{name:20} no cluster in {clean} of 100 runs", flush=True)


def labelled_sets(directory: Path) -> Iterator[tuple[str, usc.UncertainData, Any]]:
    stars = pd.read_csv(directory / "field/gaia_open_clusters.csv").query("Source == source_id")
    gaia = usc.UncertainData.from_frame(stars, [*GAIA_ERRORS, *GAIA_MAGNITUDES], GAIA_ERRORS)
    yield "Gaia-7", gaia, pd.factorize(stars["Cluster"])[0]
    frames = pd.read_csv(directory / "field/japanese_vowels.csv")
    vowels = usc.UncertainData.from_long_frame(frames, list(frames.columns[:12]), "utterance")
    yield "vowels", vowels, frames.groupby("utterance", sort=False)["speaker"].first().to_numpy()
    for name in ("pendigits", "shape", "glass"):
        yield name, *load_opensubspace(directory, name)


def public(directory: Path) -> None:
    for name in SYNTHETIC_SETS:
        report_subspaces(name, [load_opensubspace(directory, name)] * len(SEEDS))
    for name, data, classes in labelled_sets(directory):
        found = [usc.subspace_clustering(data, random_state=seed) for seed in SEEDS]
        report(
            name,
            F1=[class_f1(classes, x) for x in found],
            clusters=[len(x.clusters) for x in found],
        )


def speed(directory: Path) -> None:
    paper, _ = make_subspace_clusters(random_state=0)
    baseline = min(run_baseline(given_samples(paper))[0] for _ in range(3))
    print(f"plain baseline on the paper's set-up: {baseline:.3f} s")
    sets = {name: load_opensubspace(directory, name)[0] for name in (*SYNTHETIC_SETS, "pendigits")}
    for name, data in {"paper": paper, **sets}.items():
        seconds, _ = best_time(partial(usc.subspace_clustering, data, random_state=0, n_threads=1))
        print(f"{name:10} {seconds:.3f} s, {seconds / baseline:.3f} of the baseline", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (generated, noise, public, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, help="the public data; see public_data.py")
    arguments = parser.parse_args()
    if arguments.data is None and {"public", "speed"} & set(arguments.parts):
        parser.error("public and speed need --data")
    for chosen in arguments.parts:
        parts[chosen](arguments.data)
