"""Scores and times `subspace_clustering`.

python bench/subspace.py generated noise calibration stars large
python bench/subspace.py tables public speed --data DIR

``DIR/tables`` and ``DIR/shapes`` hold CSV files of numeric columns and a column ``class``.
"""

import argparse
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import RobustScaler, StandardScaler
from threadpoolctl import threadpool_limits

import subspace_cases as cases
import usc_native as usc
from paper_baseline import given_samples, run_baseline
from public_data import SYNTHETIC_SETS, load_opensubspace
from timing import best_time
from usc_native._types import Floats, Ints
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
GAIA_ERRORS = {x: f"{x}_error" for x in ("parallax", "pmra", "pmdec", "radial_velocity")}
GAIA_MAGNITUDES = [f"phot_{band}_mean_mag" for band in ("g", "bp", "rp")]


def report(name: str, **columns: list[float]) -> None:
    """Print the mean and range of each figure over the seeds."""
    figures = (f"{x} {np.mean(v):.3f} ({min(v):.3f} to {max(v):.3f})" for x, v in columns.items())
    print(f"{name:40}", *figures, sep="  ", flush=True)


def report_subspaces(name: str, runs: list[tuple[Any, Any]]) -> None:
    found = [
        (hidden, usc.subspace_clustering(data, random_state=seed))
        for seed, (data, hidden) in enumerate(runs)
    ]
    report(name, recall=[recall_f1(*x) for x in found], precision=[precision_f1(*x) for x in found])


def generated(_: Path) -> None:
    for name, generate in GENERATORS.items():
        runs = [generate(random_state=100 + seed) for seed in SEEDS]
        report_subspaces(name, runs)
        report_subspaces(f"{name}, errors ignored", [(x.mean, hidden) for x, hidden in runs])


def noise(_: Path) -> None:
    for name, draw in cases.POPULATIONS.items():
        false = [
            sum(
                bool(
                    usc.subspace_clustering(
                        draw(np.random.default_rng(seed), shape), random_state=seed
                    ).clusters
                )
                for seed in SEEDS
            )
            for shape in cases.SHAPES
        ]
        print(
            f"{name:24} clusters in {sum(false)} of {len(SEEDS) * len(false)} runs, by shape",
            false,
            flush=True,
        )


def bic_loop(values: Floats, most: int) -> Ints:
    """What a user of scikit-learn would write."""
    scores = np.nan_to_num(StandardScaler().fit_transform(values))
    forms = ["diag", "spherical"] + ["full", "tied"] * (len(scores) > scores.shape[1])
    fits = (
        GaussianMixture(k, covariance_type=form, random_state=0).fit(scores)
        for form in forms
        for k in range(1, most + 1)
    )
    return np.asarray(min(fits, key=lambda fit: fit.bic(scores)).predict(scores))


def tables(directory: Path) -> None:
    for folder in ("tables", "shapes"):
        rows = []
        for file in sorted((directory / folder).glob("*.csv")):
            frame = pd.read_csv(file)
            classes, values = frame.pop("class"), frame.to_numpy(float)
            k = classes.nunique()
            with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
                seconds, result = best_time(
                    partial(usc.subspace_clustering, values, random_state=0)
                )
                peer_seconds, peer = best_time(
                    partial(bic_loop, values, 9 if k < 8 else max(20, k + 5)), 1
                )
                told = usc.subspace_clustering(values, n_clusters=k, random_state=0)
            scores = [adjusted_rand_score(classes, x) for x in (result.labels, told.labels, peer)]
            rows.append([*scores, np.log(peer_seconds / seconds)])
            print(
                f"  {file.stem:12}", *(f"{x:.2f}" for x in scores), f"{seconds:.3f} s", flush=True
            )
        own, told_k, of_peer, ratio = np.mean(rows, axis=0)
        print(
            f"{folder}: ARI {own:.3f}, told k {told_k:.3f};",
            f"BIC loop {of_peer:.3f}, {np.exp(ratio):.1f} times as long",
        )


def calibration(_: Path) -> None:
    simulations: dict[str, Callable[..., Any]] = {
        "a faint cluster": cases.faint_cluster,
        "star fields": lambda rng: cases.star_field(rng, 8000, [100, 300, 600]),
    }
    for name, simulate in simulations.items():
        degrees, truths, covered = [], [], defaultdict(list)
        for seed in range(100):
            data, labels = simulate(np.random.default_rng(seed))
            result = usc.subspace_clustering(data, random_state=seed)
            for cluster, own in zip(result.clusters, result.membership(data).T, strict=True):
                members = labels == max(np.bincount(labels[cluster.objects] + 1).argmax() - 1, 0)
                degrees.append(own)
                truths.append(members)
                covered["size"].append(abs(cluster.size - members.sum()) < cluster.size_error)
                if simulate is cases.faint_cluster and len(cluster.center) == len(cases.CENTER):
                    covered["center"].extend(
                        abs(cluster.center - cases.CENTER) < cluster.center_error
                    )
                    covered["spread"].extend(
                        abs(cluster.spread - cases.SPREAD) < cluster.spread_error
                    )
        degree = np.concatenate(degrees)
        bins = np.minimum(10 * degree, 9).astype(int)
        excess = np.bincount(bins, degree - np.concatenate(truths)) / np.bincount(bins)
        print(f"{name}: degree less the share of members, by tenths:", excess.round(3))
        print(
            "  error bars cover:",
            *(f"{x} {np.mean(hits):.2f}" for x, hits in covered.items()),
            flush=True,
        )


def stars(_: Path) -> None:
    from fast_hdbscan import HDBSCAN

    peer = HDBSCAN(min_cluster_size=25, cluster_selection_method="leaf")
    peer.fit(np.random.default_rng(0).random((1000, 5)))
    for n in (100_000, 1_000_000):
        data, labels = cases.star_field(np.random.default_rng(0), n, range(30, 101, 10))
        scaled = RobustScaler().fit_transform(data.mean)
        calls = {
            "subspace_clustering": partial(
                usc.subspace_clustering, data, random_state=0, n_threads=1
            ),
            "fast_hdbscan": partial(peer.fit, scaled),
        }
        for name, call in calls.items():
            start = time.process_time()
            result = call()
            seconds = time.process_time() - start
            found = getattr(result, "labels_", None) if name == "fast_hdbscan" else result.labels
            table = pd.crosstab(labels, found).drop(columns=-1)
            f1 = 2 * table / np.add.outer(np.bincount(labels + 1), table.sum().to_numpy())
            hits = int((f1.drop(index=-1) >= 0.6).any(axis=1).sum())
            print(
                f"{n:,} stars, {name}: {hits} of 8 clusters, {table.shape[1] - hits} others,",
                f"{seconds:.2f} s of processor time",
                flush=True,
            )


def large(_: Path) -> None:
    for name, (make, k) in cases.LARGE.items():
        call = partial(
            usc.subspace_clustering, make(np.random.default_rng(0)), random_state=0, n_threads=2
        )
        seconds, result = best_time(call, 2)
        print(f"{name:36} {seconds:.2f} s, {len(result.clusters)} clusters of {k}", flush=True)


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
    parts = {
        part.__name__: part
        for part in (generated, noise, calibration, stars, large, tables, public, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, help="the public data; see public_data.py")
    arguments = parser.parse_args()
    if arguments.data is None and {"tables", "public", "speed"} & set(arguments.parts):
        parser.error("tables, public and speed need --data")
    for chosen in arguments.parts:
        parts[chosen](arguments.data)
