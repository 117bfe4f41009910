"""A small result of each kind, and what it must say and do when it has been loaded."""

import json
from pathlib import Path

import numpy as np

import usc_native as usc
from usc_native import UncertainData

FILES = Path(__file__).parent / "files"
WIDE = [f"w{j}" for j in range(72)]
OVERLAPPING = [f"o{j}" for j in range(6)]


def table(n, seed):
    """Raw rows in three groups, with every kind of column."""
    rng = np.random.default_rng(seed)
    group = np.arange(n) % 3
    columns = {
        "x": rng.normal(100 + 40 * group, 3),
        "y": rng.normal(-5 * group, 0.4),
        "mass": 10 ** rng.normal(2 + group / 2, 0.08),
        "angle": rng.normal(355 + 120 * group, 12) % 360,
        "flux": rng.normal(1 + 3 * group, 0.5),
        "x_error": rng.uniform(0.5, 2, n),
        "y_error": rng.uniform(0.05, 0.2, n),
        "angle_error": rng.uniform(1, 2, n),
        "flux_error": rng.uniform(0.1, 0.2, n),
        "rho": rng.uniform(-0.5, 0.5, n),
        "people": rng.integers(500, 900, n).astype(float),
    }
    columns["mass_error"] = columns["mass"] / 20
    columns["cases"] = rng.poisson(columns["people"] * 0.01 * 4.0**group).astype(float)
    columns["faint"] = columns["flux"] < 0.8
    columns["flux"] = np.maximum(columns["flux"], 0.8)
    columns["y"][4] = -999
    return {name: cells.round(3) if name != "faint" else cells for name, cells in columns.items()}


def wide_table(n, seed):
    rng = np.random.default_rng(seed)
    signs = np.where(np.arange(len(WIDE)) % 2, 1, -1) * (np.arange(len(WIDE)) < 24)
    cells = rng.normal(np.outer(np.arange(n) % 2, 4 * signs)).round(2)
    return dict(zip(WIDE, cells.T, strict=True))


def overlapping(n, seed):
    """Two clusters, in columns of their own, that share a few rows."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 100, (n, 6))
    points[: n // 3, :3] = rng.normal(20, 1, (n // 3, 3))
    points[n // 3 - max(n // 40, 1) :][: n // 3, 3:] = rng.normal(70, 1, (n // 3, 3))
    return dict(zip(OVERLAPPING, points.round(2).T, strict=True))


def distances_of(rows):
    sites = {"north": 180.0, "middle": 140.0, "south": 100.0, "far": 0.0}
    return UncertainData.from_distances({x: np.abs(rows["x"] - at) for x, at in sites.items()})


def fit_all():
    import astropy.units as u
    import dask.dataframe as dd
    import pandas as pd

    frame = pd.DataFrame(table(90, 0))
    frame["star"] = pd.array([None if i == 7 else 2**64 - 1 - i for i in range(90)], "UInt64")
    frame["seen"] = pd.date_range("2020-03-28", periods=90, freq="h", tz="Europe/Paris")
    frame.index = pd.MultiIndex.from_product([["a", "b"], range(45)], names=["field", None])

    def read(values, errors="{}_error", rows=frame, **more):
        return UncertainData.from_frame(rows, values, errors, missing=-999, **more)

    sky = read(
        ["x", "y", "mass", "angle", "flux"],
        upper_limits={"flux": "faint"},
        correlations={("x", "y"): "rho"},
        ids=["star", "seen"],
    )
    sky = sky.log10("mass").with_period({"angle": 360})
    plane = read(["x", "y"], ids="star").rescale({"x": 0.1}, {"y": 3}).standardize()
    whole = read(["x", "flux"])
    lengths = {"x": frame["x"].to_numpy() * u.km, "flux": frame["flux"].to_numpy() * u.m}
    places = pd.DataFrame(whole.mean[:6], columns=["x", "flux"], index=list("uvwxyz"))
    lazy = dd.from_pandas(frame.reset_index(drop=True), npartitions=2)
    seed = {"random_state": 0}
    on_dask = {"values": ["x", "y"], "errors": "{}_error", "missing": -999, **seed}
    return {
        "subspace_clustering": usc.subspace_clustering(sky, **seed),
        "subspace_clustering_wide": usc.subspace_clustering(wide_table(30, 0), **seed),
        "subspace_clustering_overlap": usc.subspace_clustering(overlapping(240, 0), **seed),
        "gaussian_mixture": usc.gaussian_mixture(sky, 3, **seed),
        "gaussian_mixture_counts": usc.gaussian_mixture(
            read(["cases"], None, exposure="people").log(), 3, **seed
        ),
        "hypercube_clustering": usc.hypercube_clustering(plane, 0.5, **seed),
        "proclus": usc.proclus(plane, 3, 2, **seed),
        "k_means": usc.k_means(read(["x", "flux"], None, lengths).to_units("m"), 3, **seed),
        "k_median_constrained": usc.k_median(
            whole,
            3,
            assigned=True,
            candidates=places,
            capacity=70,
            sample_weight=np.full(90, 2),
            **seed,
        ),
        "k_median_distances": usc.k_median(distances_of(frame), 3, epsilon=0.1, **seed),
        "k_center_bicriteria": usc.k_center_bicriteria(whole.mean, 3, epsilon=1, **seed),
        "fdbscan": usc.fdbscan(read(["x", "flux"], rows=frame.set_index("seen")), 6, **seed),
        "stability": usc.stability(whole, lambda points: points[:, 0] > 140, n_worlds=6, **seed),
        "dask_subspace_clustering": usc.dask.subspace_clustering(lazy, **on_dask),
        "dask_gaussian_mixture": usc.dask.gaussian_mixture(lazy, n_components=3, **on_dask),
        "dask_k_means": usc.dask.k_means(lazy, 3, sample_weight="people", **on_dask),
    }


def new_rows(name, rows):
    """What the result of this name is asked about, from a table of all columns."""
    if name.endswith(("wide", "overlap")):
        return {x: rows[x] for x in (WIDE if name.endswith("wide") else OVERLAPPING)}
    if name.endswith("distances"):
        return distances_of(rows)
    return np.column_stack([rows["x"], rows["flux"]]) if name.endswith("bicriteria") else rows


def answers(result, rows):
    """It needs no library of frames."""
    found = {"summary": getattr(result, "summary", result.__repr__)()}
    for name in ("labels", "sizes", "stability", "core"):
        if hasattr(result, name):
            found[name] = getattr(result, name).tolist()
    if hasattr(result, "labels") and hasattr(result, "clusters"):
        found["degrees"] = [x for cluster in result.clusters for x in cluster.degrees.tolist()]
    elif getattr(result, "_degrees", None) is not None:
        found["degrees"] = result._degrees.tolist()
    for method in ("predict", "membership", "score_samples", "distances"):
        if hasattr(result, method):
            found[method] = getattr(result, method)(rows).tolist()
    if hasattr(result, "denoise"):
        found["denoise"] = result.denoise(rows).mean.tolist()
    return found


def rows_in(folder):
    return {
        x: np.array(cells) for x, cells in json.loads((folder / "rows.json").read_text()).items()
    }


def compare(path):
    """Check a kept file against what its result said before it was saved."""
    expected = json.loads(path.with_suffix(".json").read_text())
    found = answers(usc.load(path), new_rows(path.stem, rows_in(path.parent)))
    assert found.pop("summary") == expected.pop("summary")
    for name, values in expected.items():
        # Another C library may change the last digits.
        np.testing.assert_allclose(found[name], values, rtol=1e-7, atol=1e-12, err_msg=name)
