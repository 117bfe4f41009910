"""Algorithms must see the pdfs of limits and counts, for which plain draws are the oracle."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import usc_native as usc
from usc_native.sklearn import UncertainKMeans, UncertainScaler

GROUPS = np.arange(90) % 3


def with_limits():
    rng = np.random.default_rng(0)
    values = rng.normal(np.array([[0.0, 5], [5, 12], [10, 5]])[GROUPS], 0.6)
    cov = np.array([[1, 0.8], [0.8, 1]]) * rng.uniform(0.02, 0.2, (90, 1, 1))
    low, high = rng.uniform(2, 3, values.shape), 10.0
    return usc.UncertainData.from_gaussian(
        values.clip(low, high), cov=cov, upper_limits=values < low, lower_limits=values > high
    )


def with_counts():
    rng = np.random.default_rng(0)
    exposure = rng.uniform(3, 30, 90)
    rates = np.array([[0.05, 5], [5, 12], [10, 5]])[GROUPS]
    return usc.UncertainData.from_counts(rng.poisson(rates * exposure[:, None]), exposure)


@pytest.fixture(scope="module", params=[with_limits, with_counts])
def data(request):
    return request.param()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("labels", [GROUPS, None])
def test_expected_costs_are_those_of_the_draws(data, metric, labels):
    centers = np.array([[0.5, 5], [5, 11], [9, 5]])
    draws = data.sample(2000, 1)
    distances = cdist(draws.reshape(-1, 2), centers, metric.replace("manhattan", "cityblock"))
    distances = distances.reshape(90, -1, 3)
    own = distances.min(axis=2) if labels is None else distances[np.arange(90), :, labels]
    costs = {"means": (own**2).sum(axis=0), "median": own.sum(axis=0), "center": own.max(axis=0)}
    for objective, worlds in costs.items():
        cost = usc.expected_cost(data, centers, objective, labels=labels, metric=metric)
        assert_allclose(cost, worlds.mean(), rtol=0.03)


def test_rows_with_no_value_do_not_shift_the_others():
    counts = np.array([[np.nan], [0], [0], [90], [100]])
    flags = {"upper_limits": counts == 0}
    for data in (
        usc.UncertainData.from_counts(counts),
        usc.UncertainData.from_gaussian(counts + 5, 0.1, **flags),
    ):
        fits = [usc.k_median(x, 2, assigned=False, random_state=0) for x in (data, data[1:])]
        assert_array_equal(fits[0].centers, fits[1].centers)


@pytest.mark.parametrize("threshold", [0.2, 0.5])
def test_fdbscan_weighs_pairs_as_the_draws_do(data, threshold):
    rng = np.random.default_rng(2)
    for a in range(30):
        pair = data[[a, a + 3 * rng.integers(1, 10)]]
        first, second = pair.sample(4000, 0)
        gaps = np.linalg.norm(first - second, axis=1)
        for level, joined in ((threshold - 0.05, False), (threshold + 0.05, True)):
            eps = np.quantile(gaps, level)
            result = usc.fdbscan(pair, eps, min_samples=2, threshold=threshold, random_state=0)
            assert result.core.all() == joined


@pytest.mark.parametrize(
    "cluster",
    [
        lambda x: usc.k_means(x, 3, random_state=0),
        lambda x: usc.k_median(x, 3, n_init=1, random_state=0),
        lambda x: usc.k_center(x, 3, n_init=1, random_state=0),
        lambda x: usc.proclus(x, 3, 2, random_state=0),
        lambda x: usc.hypercube_clustering(x, 3.5, partition=True, beta=0.2, random_state=0),
        lambda x: usc.stability(
            x, lambda world: usc.k_means(world, 3, n_init=1).labels, n_worlds=5
        ),
    ],
)
def test_groups_are_found(data, cluster):
    assert adjusted_rand_score(GROUPS, cluster(data).labels) > 0.8


def test_a_pipeline_keeps_the_pdfs(data):
    pipeline = make_pipeline(UncertainScaler(), UncertainKMeans(3, random_state=0)).fit(data)
    assert_array_equal(pipeline.predict(data[:7]), pipeline[-1].labels_[:7])
    restored = pipeline[0].inverse_transform(pipeline[0].transform(data))
    assert_allclose(restored.sample(3, 0), data.sample(3, 0), atol=1e-9)
