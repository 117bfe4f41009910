"""Compares fdbscan and proclus with ELKI's, in answers and in time on one thread.

python bench/against_elki.py fdbscan
python bench/against_elki.py proclus --data DIR

Times leave out reading and JVM start-up. ELKI repeats each job in one JVM, to warm it up.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs

import usc_native as usc
from elki import JAR, run_elki
from public_data import REAL_SETS, SYNTHETIC_SETS, load_opensubspace
from timing import best_time

SEEDS = 20
# Columns, the standard deviation of an object's samples, and a radius that leaves some noise.
DENSITY_CASES = [(2, 0.1, 0.25), (2, 0.3, 1.5), (16, 0.1, 3.8)]


def compare_fdbscan(jar: Path, case: tuple[int, float, float]) -> None:
    """Print a table row for 10,000 objects of 10 samples, in ten blobs of unit spread."""
    d, std, eps = case
    means = make_blobs(10_000, d, centers=10, center_box=(-20, 20), random_state=0)[0]
    samples = (means[:, None] + np.random.default_rng(0).normal(0, std, (10_000, 10, d))).round(6)
    data = usc.UncertainData.from_samples(samples)
    seconds, found = best_time(lambda: usc.fdbscan(data, eps, n_threads=1))
    options = (
        f"-dbc.filter typeconversions.UncertainSplitFilter -uncertain.dimensionality {d} "
        f"-algorithm clustering.uncertain.FDBSCAN -dbscan.epsilon {eps} -dbscan.minpts 5 "
        "-fdbscan.samplesize 10 -fdbscan.threshold 0.5"
    )
    runs = run_elki(jar, samples.reshape(len(data), -1), options, 2)
    labels = np.full(len(data), -1)
    for label, (rows, _) in enumerate(runs[0].clusters):
        labels[rows] = label
    pairs = set(zip(labels[found.core], found.labels[found.core], strict=True))
    same = len(pairs) == found.n_clusters == len(runs[0].clusters) == len(dict(pairs))
    if not (same and np.array_equal(labels < 0, found.labels < 0)):
        raise SystemExit(f"fdbscan and ELKI disagree on {case}")
    peer = min(run.seconds for run in runs)
    precise = best_time(lambda: DBSCAN(eps).fit(data.mean), 1)[0]
    print(
        f"| {d} | {std} | {eps} | {found.n_clusters} | {np.mean(labels < 0):.0%} | {peer:.2f} s | "
        f"{seconds * 1000:.1f} ms | {peer / seconds:.0f} | {precise * 1000:.0f} ms |"
    )


def compare_proclus(jar: Path, directory: Path, name: str) -> None:
    """Print a table row of means over seeds. Both get the true k and the same dimensionality."""
    if name == "paper":
        data, hidden = usc.datasets.make_subspace_clusters(random_state=0)
    else:
        data, hidden = load_opensubspace(directory, name)
    k, real = len(hidden), name in REAL_SETS
    # Classes have no subspaces.
    average = round(0.75 * data.shape[1] if real else np.mean([len(c.dimensions) for c in hidden]))
    options = (
        f"-algorithm clustering.subspace.PROCLUS -projectedclustering.k {k} "
        f"-projectedclustering.l {average} -proclus.seed SEED"
    )
    theirs = run_elki(jar, data.mean, options, SEEDS)
    ours = [
        best_time(partial(usc.proclus, data, k, average, random_state=seed, n_threads=1), 1)
        for seed in range(SEEDS)
    ]
    measures = [usc.metrics.class_f1] if real else [usc.metrics.recall_f1, usc.metrics.precision_f1]
    scores = [
        " / ".join(f"{np.mean([f(hidden, found) for found in results]):.3f}" for f in measures)
        for results in ([run.clusters for run in theirs], [found for _, found in ours])
    ]
    peer = np.median([run.seconds for run in theirs[SEEDS // 2 :]])
    seconds = np.median([time for time, _ in ours[SEEDS // 2 :]])
    print(
        f"| {name} | {scores[0]} | {scores[1]} | {theirs[0].seconds * 1000:.0f} | "
        f"{peer * 1000:.0f} | {seconds * 1000:.1f} | {peer / seconds:.1f} |"
    )


def main() -> None:
    """Run the comparison that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jar", type=Path, default=JAR)
    commands = parser.add_subparsers(dest="algorithm", required=True)
    fdbscan, proclus = commands.add_parser("fdbscan"), commands.add_parser("proclus")
    cases = range(len(DENSITY_CASES))
    fdbscan.add_argument("--cases", type=int, nargs="+", choices=cases, default=cases)
    proclus.add_argument("--data", type=Path, required=True)
    proclus.add_argument("--sets", nargs="+", default=(*SYNTHETIC_SETS, *REAL_SETS, "paper"))
    args = parser.parse_args()
    if args.algorithm == "fdbscan":
        print("| d | std | eps | clusters | noise | ELKI | fdbscan | ratio | DBSCAN on means |")
        for case in args.cases:
            compare_fdbscan(args.jar, DENSITY_CASES[case])
    else:
        print("| set | F1, ELKI | F1, proclus | ELKI, first run | ELKI, ms | proclus, ms | ratio |")
        for name in args.sets:
            compare_proclus(args.jar, args.data, name)


if __name__ == "__main__":
    main()
