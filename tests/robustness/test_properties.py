"""Awkward input gives a sound result or a known refusal: never a crash, a hang or a NaN."""

import math
import pickle
import re
from contextlib import contextmanager
from functools import partial

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal, assert_equal
from sklearn.base import clone

import usc_native as usc
from robustness.awkward import (
    LAYOUTS,
    any_data,
    build,
    distance_data,
    globe_data,
    lengths,
    map_arrays,
    recipes,
    sample_weights,
    seeds,
    tables,
)
from usc_native import dask as usc_dask
from usc_native import plot
from usc_native import sklearn as estimators

# Warnings to the caller are in order here. NumPy's, from inside the package, remain errors.
pytestmark = pytest.mark.filterwarnings("ignore:::.*(robustness|sklearn)")

datasets = any_data()
weighted_datasets = datasets.flatmap(lambda x: st.tuples(st.just(x), sample_weights(len(x))))
spaces = st.one_of(
    st.tuples(datasets, st.sampled_from(["euclidean", "manhattan", "chebyshev"])),
    st.tuples(datasets, st.just("euclidean")),
    st.tuples(distance_data(), st.just("euclidean")),
    st.tuples(globe_data(), st.just("haversine")),
)
counts = st.sampled_from([1, 2, 3, 7])
runs = st.fixed_dictionaries({"random_state": seeds, "n_threads": st.sampled_from([1, 1, 3])})
shares = st.sampled_from([0.5, 1e-300, 0.1, 1.0])

NO_MIXTURE = "has no measured value in|beyond the range of floats|only n_samples|too few to choose"
EMPTY_COLUMN = "has no value in"
TOO_WIDE = "squares cannot be compared"


def fewer(factor):
    """Settings for a test whose cases are slow."""
    return settings(max_examples=max(25, settings().max_examples // factor))


@contextmanager
def refusals(*patterns):
    try:
        yield
    except ValueError as error:
        pattern = next((each for each in patterns if re.search(each, str(error))), None)
        if pattern is None:
            raise
        event(f"refused: {pattern}")


def within(values, low, high):
    return bool(np.all((low <= np.asarray(values)) & (np.asarray(values) <= high)))


def check_result(result, data, n_clusters):
    assert result.labels.shape == (len(data),)
    assert within(result.labels, -1, n_clusters - 1)
    assert not re.search(r"\bnan\b", repr(result) + result._repr_html_())
    restored = pickle.loads(pickle.dumps(result))
    assert_array_equal(restored.labels, result.labels)
    if hasattr(result, "predict"):
        assert within(restored.predict(data), -1, n_clusters - 1)


def check_subspaces(result, data):
    check_result(result, data, len(result.clusters))
    for cluster in result.clusters:
        assert within(cluster.objects, 0, len(data) - 1)
        assert within(cluster.dimensions, 0, data.shape[1] - 1)
        assert within(cluster.degrees, math.ulp(0), 1)
        assert not any(
            np.isnan(x).any() for x in vars(cluster).values() if isinstance(x, float | np.ndarray)
        )
    assert within(result.membership(data), 0, 1)


def check_density(result, data):
    assert np.isfinite(result.score_samples(data)).all()
    denoised = result.denoise(data)
    assert not np.isnan([denoised.mean, denoised.std]).any()
    assert not np.isnan(result.sample(5, 0)).any()


def check_centers(result, data):
    check_result(result, data, len(result.centers))
    assert np.isfinite(result.centers).all()
    # A cost may be infinite: squares of 1e300 are.
    assert result.cost >= 0
    assert (result.standard_error or 0) >= 0
    assert (result.lower_bound or 0) >= 0
    assert_array_equal(result.labels < 0, np.isnan(data.mean).all(axis=1))
    assert result.sizes.sum() == np.count_nonzero(result.labels >= 0)
    if result.lower_bound is not None and len(result.centers) <= result.k:
        # Subnormal costs have few digits.
        assert result.lower_bound <= result.cost * (1 + 1e-9) + 1e-308


@given(recipes(), seeds)
def test_constructors(recipe, seed):
    data = build(recipe)
    known = ~np.isnan(data.mean)
    assert np.isfinite(data.mean[known]).all()
    assert within(data.std[known], 0, np.finfo(float).max)
    assert within(data.probability, 0, 1)
    assert not np.isinf(data.sample(3, seed)).any()
    assert_array_equal(data[::-2].mean, data.mean[::-2])
    assert_array_equal(pickle.loads(pickle.dumps(data)).sample(2, seed), data.sample(2, seed))
    assert repr(data).startswith("UncertainData")


@given(recipes(), st.sampled_from(list(LAYOUTS)))
def test_storage_does_not_matter_to_constructors(recipe, layout):
    constructor, arguments = recipe
    plain, odd = build(recipe), build((constructor, map_arrays(LAYOUTS[layout], arguments)))
    assert_array_equal(odd.mean, plain.mean)
    assert_array_equal(odd.sample(2, 0), plain.sample(2, 0))


@given(recipes())
def test_data_neither_changes_nor_follows_its_inputs(recipe):
    arguments = recipe[1]
    before = map_arrays(np.copy, arguments)
    data = build(recipe)
    assert_equal(arguments, before)
    state = [np.copy(x) for x in (data.mean, data.std, data.probability, data.sample(2, 0))]
    map_arrays(lambda array: array.fill(0.25), arguments)
    assert_equal([data.mean, data.std, data.probability, data.sample(2, 0)], state)


ON_ARRAYS = [
    partial(usc.k_means, k=2),
    partial(usc.k_median, k=2, n_init=1),
    partial(usc.k_center, k=2, n_init=1),
    partial(usc.proclus, k=1, average_dimensions=1),
    partial(usc.fdbscan, eps=1),
    partial(usc.hypercube_clustering, width=1, max_subspaces=1000),
    usc.subspace_clustering,
]


@given(
    tables(),
    st.sampled_from(ON_ARRAYS),
    st.sampled_from([*LAYOUTS, "float16", "float32", "int8", "uint64", "bool"]),
)
def test_algorithms_take_any_array_and_leave_it_alone(table, algorithm, layout):
    values = table[0]
    if layout in LAYOUTS:
        odd = LAYOUTS[layout](values)
    else:
        odd = np.nan_to_num(values).clip(0, 100).astype(layout)
        values = odd.astype(float)
    before = values.copy()
    with refusals(EMPTY_COLUMN, TOO_WIDE):
        expected = algorithm(values, random_state=0).labels
        assert_array_equal(algorithm(odd, random_state=0).labels, expected)
    assert_array_equal(values, before)


@given(datasets, st.sampled_from(["standardize", "log", "log10", "rescale"]), lengths)
def test_transforms(data, name, factor):
    with refusals("has no logarithm", "beyond the range", "wraps", "would lose their rate"):
        changed = data.rescale(-factor, 1) if name == "rescale" else getattr(data, name)()
        assert_array_equal(np.isfinite(changed.mean), np.isfinite(data.mean))
        assert_array_equal(np.isfinite(changed.std), np.isfinite(data.std))


@given(weighted_datasets, st.none() | counts, st.none() | counts, runs)
def test_subspace_clustering(weighted, n_clusters, min_size, run):
    data, run["sample_weight"] = weighted
    n_clusters = n_clusters and min(n_clusters, len(data))
    result = usc.subspace_clustering(data, n_clusters=n_clusters, min_size=min_size, **run)
    check_subspaces(result, data)
    check_density(result, data)


@given(tables(), st.sampled_from([40, 70]), runs)
@fewer(4)
def test_subspace_clustering_of_wide_tables(table, columns, run):
    values, errors, rng = table
    picked = rng.integers(values.shape[1], size=columns)
    values = np.where(np.arange(columns) % 2, values[:, picked], rng.permutation(values[:, picked]))
    data = usc.UncertainData.from_gaussian(values, errors[:, picked])
    result = usc.subspace_clustering(data, **run)
    check_subspaces(result, data)
    check_density(result, data)


@given(
    weighted_datasets,
    st.sampled_from([None, 1, 2, 5]),
    st.sampled_from(["auto", "full", "tied", "diagonal"]),
    st.sampled_from(["auto", 0, 0.5, 1]),
    runs,
)
def test_gaussian_mixture(weighted, k, covariance, shrinkage, run):
    data, run["sample_weight"] = weighted
    with refusals(NO_MIXTURE):
        result = usc.gaussian_mixture(
            data, k, covariance=covariance, shrinkage=shrinkage, n_init=2, **run
        )
        check_result(result, data, len(result.weights))
        assert result.weights.sum() == pytest.approx(1)
        assert np.isfinite([result.bic, *result.means.ravel(), *result.covariances.ravel()]).all()
        check_density(result, data)


@given(
    datasets,
    lengths,
    st.fixed_dictionaries(
        {
            "support": st.sampled_from(["exact", "min_prob", "expectation"]),
            "search": st.sampled_from(["depth_first", "apriori"]),
            "n_samples": st.sampled_from([1, 3, 10]),
            "partition": st.booleans(),
            "distinct": st.booleans(),
            **dict.fromkeys(["beta", "min_support", "min_prob", "eps_prob"], shares),
        }
    ),
    runs,
)
def test_hypercube_clustering(data, width, options, run):
    result = usc.hypercube_clustering(data, width, max_subspaces=1000, **options, **run)
    check_subspaces(result, data)


@given(datasets, counts, shares, runs)
def test_proclus(data, k, share, run):
    result = usc.proclus(data, min(k, len(data)), max(1, share * data.shape[1]), **run)
    check_subspaces(result, data)


@given(weighted_datasets, lengths, counts, shares, runs)
def test_fdbscan(weighted, eps, min_samples, threshold, run):
    data, run["sample_weight"] = weighted
    result = usc.fdbscan(data, eps, min_samples=min_samples, threshold=threshold, **run)
    check_result(result, data, result.n_clusters)
    assert (result.labels[result.core] >= 0).all()


@pytest.mark.parametrize("method", ["k_means", "k_median", "k_center"])
@given(spaces, counts, st.booleans(), st.sampled_from([None, "locations"]), st.booleans(), runs)
@fewer(4)
def test_centers(method, space, k, assigned, candidates, certify, run):
    data, metric = space
    options = {"assigned": assigned, "candidates": candidates, "certify": certify, "n_init": 1}
    if method != "k_means":
        options["metric"] = metric
    with refusals(EMPTY_COLUMN, TOO_WIDE):
        check_centers(getattr(usc, method)(data[:17], k, **options, **run), data[:17])


@pytest.mark.native
@given(datasets, st.sampled_from([usc.k_means, usc.k_median, usc.k_center]), counts, runs)
@fewer(4)
def test_centers_with_defaults(data, method, k, run):
    with refusals(EMPTY_COLUMN, TOO_WIDE):
        check_centers(method(data, k, **run), data)


@given(
    st.sampled_from([usc.k_center_bicriteria, usc.k_center_constant_factor]),
    spaces,
    counts,
    st.sampled_from([0.1, 1, 1e300]),
    runs,
)
@fewer(4)
def test_guaranteed_centers(method, space, k, epsilon, run):
    data, metric = space
    with refusals(EMPTY_COLUMN):
        check_centers(method(data[:17], k, epsilon=epsilon, metric=metric, **run), data[:17])


@given(datasets, st.sampled_from(["means", "median", "center"]), lengths, st.booleans(), runs)
def test_expected_cost(data, objective, far, assigned, run):
    centers = np.r_[np.nan_to_num(data.mean[:2]), np.full((1, data.shape[1]), far)]
    labels = np.arange(len(data)) % len(centers) if assigned else None
    cost = usc.expected_cost(data, centers, objective, labels=labels, n_samples=64, **run)
    assert cost >= 0
    assert (cost.standard_error or 0) >= 0
    assert "nan" not in repr(cost)


@given(datasets, counts, counts, runs)
def test_stability(data, n_worlds, n_labels, run):
    def cluster(points):
        return np.argsort(points[:, 0]) % n_labels - 1

    result = usc.stability(data, cluster, n_worlds=n_worlds, **run)
    check_result(result, data, n_worlds * n_labels)
    assert within(result.stability, 0, 1)
    assert sum(each.share for each in result.representatives) == pytest.approx(1)


indices = st.lists(st.sampled_from([0, 1, 2, 63, 64, 2**31 - 1]), max_size=4)
clusterings = st.lists(st.tuples(indices, indices), max_size=3)


@given(clusterings, clusterings)
def test_metrics(hidden, found):
    assert within([getattr(usc.metrics, x)(hidden, found) for x in usc.metrics.__all__], 0, 1)


@given(st.sampled_from(usc.datasets.__all__), counts, counts, counts, shares, lengths, seeds)
def test_generators(name, n, d, k, noise, spread, seed):
    with refusals("too few for", "overlap"):
        make = getattr(usc.datasets, name)
        data, hidden = make(n**2, d, k - 1, noise=noise, spread=spread, random_state=seed)
        assert np.isfinite([data.mean, data.std]).all()
        assert (data.shape, len(hidden)) == ((n**2, d), k - 1)


@given(datasets, st.sampled_from(estimators.__all__))
@fewer(4)
def test_estimators(data, name):
    estimator = clone(getattr(estimators, name)())
    small = {"n_clusters": 1, "n_init": 1, "average_dimensions": 1, "max_subspaces": 1000}
    estimator.set_params(**{x: small[x] for x in small.keys() & estimator.get_params().keys()})
    with refusals(EMPTY_COLUMN, TOO_WIDE, NO_MIXTURE):
        if name == "UncertainScaler":
            assert_array_equal(np.isnan(estimator.fit_transform(data).mean), np.isnan(data.mean))
        else:
            assert within(estimator.fit_predict(data), -1, len(data))


@given(tables(), st.sampled_from(["subspace_clustering", "k_means", "k_median"]), counts, seeds)
@fewer(100)
def test_dask(table, name, partitions, seed):
    values, errors, _ = table
    names = [f"x{j}" for j in range(values.shape[1])]
    frame = pd.DataFrame(np.c_[values, errors], columns=names + [f"{x}_error" for x in names])
    frame = dd.from_pandas(frame, npartitions=partitions)
    k = [2] if name.startswith("k_") else []
    with refusals(EMPTY_COLUMN, TOO_WIDE):
        result = getattr(usc_dask, name)(frame, *k, names, "{}_error", random_state=seed)
        assert not re.search(r"\bnan\b", repr(result))
        labels = usc_dask.predict(result, frame).compute()
        assert len(labels) == len(values)
        assert within(labels, -1, len(result.centers if k else result.clusters) - 1)


@given(datasets, st.sampled_from(plot.__all__))
@fewer(20)
def test_plots_and_frames(data, name):
    figure = Figure()
    with refusals(EMPTY_COLUMN, TOO_WIDE, NO_MIXTURE, "has no clusters"):
        if name in ("centers", "cost_curve"):
            result = usc.k_means(data, 2, random_state=0)
        elif name == "cluster_columns" or (len(data) % 2 and name != "bic_curve"):
            result = usc.proclus(data, 1, 1, random_state=0)
        else:
            result = usc.gaussian_mixture(data, 1, random_state=0)
        assert len(result.to_frame()) == len(data)
        arguments = ([result],) if name.endswith("_curve") else (result, data)
        place = {"figure": figure} if name == "corner" else {"ax": figure.subplots()}
        assert getattr(plot, name)(*arguments, **place) in place.values()
        assert np.isfinite([(ax.get_xlim(), ax.get_ylim()) for ax in figure.axes]).all()
