"""Clusters a Parquet catalogue on two worker processes that are capped at 2 GB each.

python bench/dask_catalogue.py [--rows N] [--only METHOD ...] [--compare] [--lose-worker]

The catalogue is written to a temporary directory, at 145 bytes a row, and is sorted by cluster.
The command fails if a method misses the planted clusters, or if a check that was asked for does.
"""

import argparse
import os
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster
from sklearn.metrics import adjusted_rand_score

import usc_native as usc
import usc_native.dask as usd

CLUSTERS, COLUMNS, RELEVANT = 10, 16, 10
ROWS_PER_FILE = 250_000
NAMES = [f"x{j}" for j in range(COLUMNS)]
PAIRING: dict[str, Any] = {"values": NAMES, "errors": "{}_error"}
METHODS = {"subspace_clustering": (), "k_means": (CLUSTERS,), "k_median": (CLUSTERS,)}


def catalogue_part(first: int, rows: int) -> pd.DataFrame:
    """Clusters that are tight in some columns, then a tenth of noise, with errors of 0.3 to 10."""
    plan = np.random.default_rng(0)
    centers = plan.uniform(5, 95, (CLUSTERS + 1, COLUMNS))
    relevant = plan.permuted(np.tile(np.arange(COLUMNS) < RELEVANT, (CLUSTERS + 1, 1)), axis=1)
    relevant[-1] = False
    numbers = np.arange(first, min(rows, first + ROWS_PER_FILE))
    truth = numbers * CLUSTERS // (rows * 9 // 10)
    truth[truth >= CLUSTERS] = -1
    rng, shape = np.random.default_rng([1, first]), (len(numbers), COLUMNS)
    true = np.where(relevant[truth], rng.normal(centers[truth], 1.5), rng.uniform(0, 100, shape))
    errors = 10 ** rng.uniform(-0.5, 1, shape)
    cells = np.hstack([rng.normal(true, errors), errors]).astype(np.float32)
    columns = [*NAMES, *(f"{name}_error" for name in NAMES)]
    return pd.DataFrame(cells, numbers, columns).assign(truth=truth)


def peak_megabytes() -> float:
    """From Linux's own record, since a process inherits its parent's `ru_maxrss`."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def processor_seconds(client: Client) -> float:
    return time.process_time() + sum(client.run(time.process_time).values())


def purity(frame: dd.DataFrame, result: Any) -> float:
    """The share of the planted clusters' rows that have their cluster's own label."""
    labelled = frame.assign(label=result.predict(frame))
    pairs = labelled.groupby(["truth", "label"]).size(split_out=1).compute()
    counts = pairs.unstack(fill_value=0).drop(index=-1)
    assert counts.idxmax(axis=1).nunique() == CLUSTERS, "two planted clusters share a label"
    return float(counts.max(axis=1).sum() / counts.sum().sum())


def figures(result: Any) -> list[Any]:
    """All that a result says, to the last bit."""
    if isinstance(result, usd.DaskCenterResult):
        return [result.centers.tolist(), result.sizes.tolist(), result.cost]
    return [(c.size, c.center.tolist(), c.spread.tolist(), c.evidence) for c in result.clusters]


def compare(method: str, frame: dd.DataFrame, result: Any) -> None:
    table = frame.compute(scheduler="threads")
    start = time.perf_counter()
    data = usc.UncertainData.from_frame(table, **PAIRING)
    expected = getattr(usc, method)(data, *METHODS[method], random_state=0, progress=False)
    seconds = time.perf_counter() - start
    score = adjusted_rand_score(expected.labels, result.predict(frame).compute())
    ratio = f", cost ratio {result.cost / expected.cost:.6f}" if METHODS[method] else ""
    print(f"  against the in-memory call ({seconds:.1f} s): ARI {score:.5f}{ratio}", flush=True)
    assert score >= 0.99


def lose_worker(client: Client, fit: Callable[..., Any], result: Any) -> None:
    """Kill a worker a moment into the third pass."""
    victim = min(client.run(os.getpid).values())
    timer = threading.Timer(0.2, psutil.Process(victim).kill)
    again = fit(progress=lambda done, _: timer.start() if done == 2 else None)
    assert victim not in client.run(os.getpid).values()
    assert figures(again) == figures(result)
    print("  with a worker killed: the same to the last bit", flush=True)
    client.wait_for_workers(2)


def measure(client: Client, method: str, frame: dd.DataFrame, options: argparse.Namespace) -> None:
    fit = partial(getattr(usd, method), frame, *METHODS[method], **PAIRING, random_state=0)
    workers, reports = set(client.run(os.getpid).values()), []
    start, used = time.perf_counter(), processor_seconds(client)
    result = fit(progress=lambda done, _: reports.append(done))
    fitted, used_to_fit = time.perf_counter(), processor_seconds(client)
    share = purity(frame, result)
    print(
        f"{method}: {len(reports) - 1} passes in {fitted - start:.1f} s "
        f"({used_to_fit - used:.1f} s of processor), labels in {time.perf_counter() - fitted:.1f} "
        f"s ({processor_seconds(client) - used_to_fit:.1f} s), {share:.2%} right; peak so far "
        f"{max(client.run(peak_megabytes).values()):.0f} MB on a worker, "
        f"{peak_megabytes():.0f} MB on the client",
        flush=True,
    )
    assert share > 0.97
    assert workers == set(client.run(os.getpid).values()), "a worker ran out of memory"
    if options.compare:
        compare(method, frame, result)
    if options.lose_worker:
        lose_worker(client, fit, result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--only", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--compare", action="store_true", help="also cluster in memory")
    parser.add_argument("--lose-worker", action="store_true", help="repeat, and kill a worker")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as directory,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        Client(cluster) as client,
    ):
        firsts = range(0, options.rows, ROWS_PER_FILE)
        parts = dd.from_map(catalogue_part, firsts, rows=options.rows, meta=catalogue_part(0, 10))
        parts.to_parquet(directory, compression=None, use_dictionary=False)
        for method in options.only:
            measure(client, method, dd.read_parquet(directory), options)


if __name__ == "__main__":
    main()
